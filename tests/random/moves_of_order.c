/* Moves for the sorts. */
#include "tests/random/world.h"
#include "tests/support/arithmetic.h"

enum {
    /* The model's sort is slow. */
    MOST_KEYS = 50000
};

typedef struct sorting {
    const model *keys;
    sw_sort_order order;
    const size_t *positions;
} sorting;

static sorting pick_keys(const model *like)
{
    const size_t length = like->length % MOST_KEYS;
    const sw_scalar scalar = random_below(2) ? like->scalar : random_scalar();
    const model *keys =
        snapshot(random_below(3) ? world_with_length(scalar, 1, length)
                                 : world_add(scalar, 1, length, 0, random_oddities(scalar, length)));
    const sw_sort_order order = random_below(2) ? SW_ASCENDING : SW_DESCENDING;
    return (sorting){keys, order, expected_order(scalar, order, keys->items, length)};
}

static model *like(const model *array)
{
    return world_with_room(array->scalar, array->width, array->length);
}

static void reorder(model *dst, const model *src, const sorting *by)
{
    dst->length = src->length;
    for (size_t i = 0; i < src->length; i++)
        memcpy(item_at(dst, i), item_at(src, by->positions[i]), src->item_size);
}

MOVE(sort)
{
    const sorting by = pick_keys(world_any());
    model *dst = like(by.keys);
    OK(sw_sort(on, dst->array, by.keys->array, by.order));
    reorder(dst, by.keys, &by);
}

MOVE(sort_by_key)
{
    const model *any = world_any();
    const sorting by = pick_keys(any);
    const model *values = snapshot(world_with_length(any->scalar, any->width, by.keys->length));
    model *dst_keys = like(by.keys);
    model *dst_values = like(values);
    while (dst_values == dst_keys)
        dst_values = like(values);
    OK(sw_sort_by_key(on, dst_keys->array, dst_values->array, by.keys->array, values->array, by.order));
    reorder(dst_keys, by.keys, &by);
    reorder(dst_values, values, &by);
}

MOVE(sort_indexes)
{
    static const sw_scalar scalars[] = {SW_I32, SW_U32, SW_I64, SW_U64};
    const sorting by = pick_keys(world_any());
    model *dst = world_with_room(scalars[random_below(COUNT_OF(scalars))], 1, by.keys->length);
    OK(sw_sort_indexes(on, dst->array, by.keys->array, by.order));
    dst->length = by.keys->length;
    for (size_t i = 0; i < dst->length; i++)
        set_index(dst, i, by.positions[i]);
}
