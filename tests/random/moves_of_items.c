/* Moves for copy, gather, scatter and fill. */
#include "tests/random/world.h"

enum {
    MOST_LISTED = 12
};

static void move_item(model *dst, size_t to, const model *src, size_t from)
{
    memcpy(item_at(dst, to), item_at(src, from), dst->item_size);
}

/* One random item for an array, as a model of length 1. */
static model item_for(const model *array)
{
    model item = {.item_size = array->item_size, .length = 1, .items = random_bytes(array->item_size)};
    if (random_below(4) == 0)
        memset(item.items, (int)random_below(2), item.item_size);
    return item;
}

static model *like(const model *array, size_t capacity)
{
    return world_with_room(array->scalar, array->width, capacity);
}

/* An array like this one, whose length is at least `count`, and where in it a range of that many starts. */
static model *around_range(const model *array, size_t count, size_t *first)
{
    model *found = like(array, count);
    if (found->length < count)
        found = world_with_length(array->scalar, array->width, count + random_below(40));
    *first = random_below(found->length - count + 1);
    return found;
}

MOVE(copy)
{
    const model *src = snapshot(world_any());
    model *dst = like(src, src->length);
    OK(sw_copy(on, dst->array, src->array));
    memcpy(dst->items, src->items, src->length * src->item_size);
    dst->length = src->length;
}

MOVE(copy_range)
{
    const model *src = snapshot(world_any());
    size_t first = 0;
    model *dst = around_range(src, src->length, &first);
    OK(sw_copy_range(on, dst->array, first, src->array));
    memcpy(item_at(dst, first), src->items, src->length * src->item_size);
}

MOVE(append)
{
    const model *src = snapshot(world_any());
    model *dst = like(src, src->length);
    if (dst->capacity < dst->length + src->length)
        dst = world_add(src->scalar, src->width, dst->length, dst->length + src->length, NULL);
    OK(sw_append(on, dst->array, src->array));
    memcpy(item_at(dst, dst->length), src->items, src->length * src->item_size);
    dst->length += src->length;
}

MOVE(set_length)
{
    model *array = world_any();
    const size_t length = random_below(array->capacity + 1);
    OK(sw_set_length(on, array->array, length));
    if (length > array->length)
        memset(item_at(array, array->length), 0, (length - array->length) * array->item_size);
    array->length = length;
}

MOVE(fill)
{
    model *dst = world_any();
    const model item = item_for(dst);
    const bool whole = random_below(2);
    const size_t first = whole ? 0 : random_below(dst->length + 1);
    const size_t count = whole ? dst->length : random_below(dst->length - first + 1);
    OK(whole ? sw_fill(on, dst->array, item.items) : sw_fill_range(on, dst->array, first, count, item.items));
    for (size_t i = 0; i < count; i++)
        move_item(dst, first + i, &item, 0);
}

MOVE(write)
{
    model *dst = world_any();
    const size_t first = random_below(dst->length + 1);
    const size_t left = dst->length - first;
    const size_t count = random_below((random_below(2) && left > 4 ? 4 : left) + 1);
    char *items = random_bytes(count * dst->item_size);
    OK(sw_array_write(on, dst->array, first, count, items));
    memcpy(item_at(dst, first), items, count * dst->item_size);
    memset(items, 0, count * dst->item_size);
}

MOVE(fill_indexed)
{
    model *dst = world_any();
    const model *indexes = snapshot(world_indexes(SIZE_MAX, dst->length));
    const model item = item_for(dst);
    OK(sw_fill_indexed(on, dst->array, indexes->array, item.items));
    for (size_t i = 0; i < indexes->length; i++)
        move_item(dst, index_at(indexes, i), &item, 0);
}

MOVE(gather)
{
    const model *src = snapshot(world_any());
    const model *indexes = snapshot(world_indexes(SIZE_MAX, src->length));
    const bool whole = random_below(3);
    size_t first = 0;
    model *dst = whole ? like(src, indexes->length) : around_range(src, indexes->length, &first);
    OK(whole ? sw_gather(on, dst->array, src->array, indexes->array)
             : sw_gather_range(on, dst->array, first, src->array, indexes->array));
    for (size_t i = 0; i < indexes->length; i++)
        move_item(dst, first + i, src, index_at(indexes, i));
    if (whole)
        dst->length = indexes->length;
}

MOVE(scatter)
{
    model *dst = world_any();
    const model *indexes = snapshot(world_indexes(SIZE_MAX, dst->length));
    const bool whole = random_below(3);
    size_t first = 0;
    const model *src = snapshot(whole ? world_with_length(dst->scalar, dst->width, indexes->length)
                                      : around_range(dst, indexes->length, &first));
    OK(whole ? sw_scatter(on, dst->array, src->array, indexes->array)
             : sw_scatter_range(on, dst->array, src->array, first, indexes->array));
    for (size_t i = 0; i < indexes->length; i++)
        move_item(dst, index_at(indexes, i), src, first + i);
}

/* Distinct arrays of one type, and pairs that point into them. */
typedef struct several {
    size_t count;
    model *models[MOST_LISTED];
    sw_array *arrays[MOST_LISTED];
    const model *pairs;
} several;

static several pick_arrays(void)
{
    several picked = {.count = 1, .models = {world_any()}};
    for (size_t tries = random_below(MOST_LISTED); tries > 0; tries--) {
        model *next = like(picked.models[0], 0);
        size_t at = 0;
        while (at < picked.count && picked.models[at] != next)
            at++;
        if (at == picked.count)
            picked.models[picked.count++] = next;
    }
    for (size_t i = 0; i < picked.count; i++)
        picked.arrays[i] = picked.models[i]->array;
    return picked;
}

static several pick_arrays_and_pairs(void)
{
    several picked = pick_arrays();
    size_t total = 0;
    for (size_t i = 0; i < picked.count; i++)
        total += picked.models[i]->length;
    const model *flat = world_indexes(random_length(picked.models[0]->item_size), total);
    model draft = {
        .scalar = flat->scalar, .base = flat->base, .items = test_alloc(flat->length * 2 * sizeof(uint64_t))};
    for (size_t at = 0; at < flat->length; at++) {
        size_t array = 0;
        size_t index = index_at(flat, at);
        for (; array + 1 < picked.count && index >= picked.models[array]->length; array++)
            index -= picked.models[array]->length;
        set_index(&draft, 2 * at, array);
        set_index(&draft, 2 * at + 1, index);
    }
    model *pairs = world_add(draft.scalar, 2, flat->length, 0, draft.items);
    pairs->base = draft.base;
    OK(sw_array_set_index_base(pairs->array, pairs->base));
    picked.pairs = snapshot(pairs);
    return picked;
}

MOVE(gather_multi)
{
    several from = pick_arrays_and_pairs();
    for (size_t i = 0; i < from.count; i++)
        from.models[i] = snapshot(from.models[i]);
    model *dst = like(from.models[0], from.pairs->length);
    OK(sw_gather_multi(on, dst->array, from.arrays, from.count, from.pairs->array));
    dst->length = from.pairs->length;
    for (size_t i = 0; i < dst->length; i++)
        move_item(dst, i, from.models[index_at(from.pairs, 2 * i)], index_at(from.pairs, 2 * i + 1));
}

MOVE(scatter_multi)
{
    const several to = pick_arrays_and_pairs();
    const model *src =
        snapshot(world_with_length(to.models[0]->scalar, to.models[0]->width, to.pairs->length));
    OK(sw_scatter_multi(on, to.arrays, to.count, src->array, to.pairs->array));
    for (size_t i = 0; i < src->length; i++)
        move_item(to.models[index_at(to.pairs, 2 * i)], index_at(to.pairs, 2 * i + 1), src, i);
}

MOVE(fill_multi)
{
    const several to = pick_arrays();
    const model item = item_for(to.models[0]);
    OK(sw_fill_multi(on, to.arrays, to.count, item.items));
    for (size_t a = 0; a < to.count; a++)
        for (size_t i = 0; i < to.models[a]->length; i++)
            move_item(to.models[a], i, &item, 0);
}

MOVE(fill_indexed_multi)
{
    const several to = pick_arrays_and_pairs();
    const model item = item_for(to.models[0]);
    OK(sw_fill_indexed_multi(on, to.arrays, to.count, to.pairs->array, item.items));
    for (size_t i = 0; i < to.pairs->length; i++)
        move_item(to.models[index_at(to.pairs, 2 * i)], index_at(to.pairs, 2 * i + 1), &item, 0);
}
