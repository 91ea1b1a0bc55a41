/* Moves for pack, unpack and the combining scatters. */
#include "tests/random/world.h"
#include "tests/support/arithmetic.h"

enum {
    MOST_FIELDS = 9,
    MOST_PACKED_BYTES = 4 << 20
};

/* Distinct arrays, in the caller's order and in the packed one, and a list that suits them all. */
typedef struct fields {
    size_t count;
    sw_array *arrays[MOST_FIELDS];
    model *packed_order[MOST_FIELDS];
    const model *indexes;
    size_t bytes;
} fields;

static bool lists(const fields *picked, const model *field)
{
    for (size_t f = 0; f < picked->count; f++)
        if (picked->arrays[f] == field->array)
            return true;
    return false;
}

static void add_field(fields *picked, model *field)
{
    picked->arrays[picked->count] = field->array;
    size_t at = picked->count++;
    for (; at > 0 && sw_scalar_size(picked->packed_order[at - 1]->scalar) < sw_scalar_size(field->scalar);
         at--)
        picked->packed_order[at] = picked->packed_order[at - 1];
    picked->packed_order[at] = field;
    picked->bytes += field->item_size * picked->indexes->length;
}

static fields pick_fields(void)
{
    model *first = world_any();
    fields picked = {.indexes = snapshot(world_indexes(SIZE_MAX, first->length))};
    add_field(&picked, first);
    for (size_t tries = random_below(MOST_FIELDS); tries > 0 && picked.bytes < MOST_PACKED_BYTES; tries--) {
        model *next = world_any();
        if (next->length < first->length)
            next = world_with_length(random_scalar(), 1 + random_below(3), first->length + random_below(2));
        if (!lists(&picked, next))
            add_field(&picked, next);
    }
    return picked;
}

/* 0 stands for plain scattering. */
static void scatter_items(model *dst, const char *items, const model *indexes, sw_reduction reduction)
{
    for (size_t i = 0; i < indexes->length; i++) {
        char *place = item_at(dst, index_at(indexes, i));
        if (reduction)
            combine_item((item_type){dst->scalar, dst->width}, reduction, place, items + i * dst->item_size);
        else
            memcpy(place, items + i * dst->item_size, dst->item_size);
    }
}

MOVE(pack)
{
    fields from = pick_fields();
    for (size_t f = 0; f < from.count; f++)
        from.packed_order[f] = snapshot(from.packed_order[f]);
    model *dst = world_with_room(SW_U8, 1, from.bytes);
    OK(sw_pack(on, dst->array, from.arrays, from.count, from.indexes->array));
    dst->length = 0;
    for (size_t f = 0; f < from.count; f++) {
        const model *field = from.packed_order[f];
        for (size_t i = 0; i < from.indexes->length; i++, dst->length += field->item_size)
            memcpy(item_at(dst, dst->length), item_at(field, index_at(from.indexes, i)), field->item_size);
    }
}

MOVE(unpack)
{
    const fields to = pick_fields();
    const sw_reduction reduction = random_below(2) ? 0 : (sw_reduction)(SW_SUM + random_below(SW_MAX));
    const model *src = snapshot(world_with_length(SW_U8, 1, to.bytes));
    OK(reduction ? sw_unpack_combine(on, to.arrays, to.count, src->array, to.indexes->array, reduction)
                 : sw_unpack(on, to.arrays, to.count, src->array, to.indexes->array));
    const char *items = src->items;
    for (size_t f = 0; f < to.count; f++) {
        scatter_items(to.packed_order[f], items, to.indexes, reduction);
        items += to.indexes->length * to.packed_order[f]->item_size;
    }
}

MOVE(scatter_combine)
{
    model *dst = world_any();
    const model *indexes = snapshot(world_indexes(SIZE_MAX, dst->length));
    const sw_reduction reduction = (sw_reduction)(SW_SUM + random_below(SW_MAX));
    const model *src = snapshot(world_with_length(dst->scalar, dst->width, indexes->length));
    OK(sw_scatter_combine(on, dst->array, src->array, indexes->array, reduction));
    scatter_items(dst, src->items, indexes, reduction);
}
