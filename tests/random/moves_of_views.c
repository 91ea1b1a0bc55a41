/* Moves for views, and for lists of arrays. A view has a shape, so the moves for those take it too. */
#include "tests/random/world.h"

enum {
    MOST_LISTED = 5
};

// clang-format off
SW_KERNEL(mix, (SW_INOUT(uint32_t, to), SW_IN_LIST(uint32_t, from)),
{
    for (int64_t k = 0; k < SW_LIST_COUNT(from); k++)
        to[i] = 3 * to[i] + SW_ITEM(from, k, i % SW_LIST_LENGTH(from, k));
});
// clang-format on

/* Most often a part of an array that has others, or of a view. */
static model *random_part(void)
{
    model *array = world_with_shape(1);
    if (random_below(3) == 0)
        return array;
    const size_t count = 3 + random_below(array->length - 2);
    return world_view(array, random_below(array->length - count + 1), count);
}

MOVE(view_mix)
{
    model *to = random_part();
    const size_t count = random_below(MOST_LISTED + 1);
    sw_array *arrays[MOST_LISTED];
    const sw_array_list list = {arrays, count};
    const model *from[MOST_LISTED];
    for (size_t k = 0; k < count; k++) {
        from[k] = snapshot(random_part());
        arrays[k] = from[k]->array;
    }
    OK(sw_for_each(on, &mix, to->array, SW_ARGS(to->array, &list)));
    uint32_t *items = (uint32_t *)to->items;
    for (size_t i = 0; i < to->length; i++)
        for (size_t k = 0; k < count; k++)
            items[i] = 3 * items[i] + ((const uint32_t *)from[k]->items)[i % from[k]->length];
}

MOVE(view_copy)
{
    model *to = random_part();
    model *from = random_part();
    const size_t count = to->length < from->length ? to->length : from->length;
    to = world_view(to, to->length - count, count);
    from = world_view(from, 0, count);
    OK(sw_copy(on, to->array, from->array));
    memmove(to->items, from->items, count * to->item_size);
}

MOVE(view_fill)
{
    model *to = random_part();
    const uint32_t item = (uint32_t)random_bits();
    OK(sw_fill(on, to->array, &item));
    for (size_t i = 0; i < to->length; i++)
        ((uint32_t *)to->items)[i] = item;
}
