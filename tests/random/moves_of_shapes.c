/* Moves for shaped arrays: stencils, and copies to and from the other arrays. */
#include "tests/random/world.h"

SW_KERNEL(stencil_1, (SW_OUT(uint32_t, to), SW_IN(uint32_t, from), SW_VALUE(int64_t, reach)),
          { SW_AT(to, i) = 3 * SW_AT(from, i - reach) + SW_AT(from, i + reach); });

SW_KERNEL_2D(stencil_2, (SW_OUT(uint32_t, to), SW_IN(uint32_t, from), SW_VALUE(int64_t, reach)),
             { SW_AT(to, i, j) = 3 * SW_AT(from, i - reach, j) + SW_AT(from, i, j + reach); });

SW_KERNEL_3D(stencil_3, (SW_OUT(uint32_t, to), SW_IN(uint32_t, from), SW_VALUE(int64_t, reach)),
             { SW_AT(to, i, j, k) = 3 * SW_AT(from, i - reach, j, k) + SW_AT(from, i, j, k + reach); });

static int random_rank(void)
{
    return 1 + (int)random_below(3);
}

static uint32_t *cell(const model *array, const int64_t index[3])
{
    int64_t at = 0;
    for (int axis = 0; axis < array->shape.rank && axis < 3; axis++)
        at =
            at * (array->shape.end[axis] - array->shape.begin[axis]) + index[axis] - array->shape.begin[axis];
    return (uint32_t *)array->items + at;
}

/* Returns false after the last. */
static bool advance(const sw_range *range, int64_t index[3])
{
    for (int axis = range->rank; axis-- > 0; index[axis] = range->begin[axis])
        if (++index[axis] < range->end[axis])
            return true;
    return false;
}

/* The destination is the source itself, or has its shape, or has more ghosts. */
MOVE(shaped_stencil)
{
    static const sw_kernel *const kernels[] = {&stencil_1, &stencil_2, &stencil_3};
    const int rank = random_rank();
    model *to = world_with_shape(rank);
    const model *from = snapshot(to);
    const int64_t reach = random_below(3) > 0;
    sw_range range = from->shape;
    sw_range larger = from->shape;
    for (int axis = 0; axis < rank; axis++) {
        range.begin[axis] += reach;
        range.end[axis] -= reach;
        larger.begin[axis] -= (int64_t)random_below(2);
    }
    if (random_below(3))
        to = world_add_shaped(random_below(2) ? larger : from->shape);
    OK(sw_for_range(on, kernels[rank - 1], range, SW_ARGS(to->array, from->array, &reach)));

    int64_t index[3] = {range.begin[0], range.begin[1], range.begin[2]};
    do {
        int64_t before[3] = {index[0] - reach, index[1], index[2]};
        int64_t after[3] = {index[0], index[1], index[2]};
        after[rank - 1] += reach;
        *cell(to, index) = 3 * *cell(from, before) + *cell(from, after);
    } while (advance(&range, index));
}

MOVE(shaped_copy)
{
    model *shaped = world_with_shape(random_rank());
    const bool inwards = random_below(2);
    model *plain = (inwards ? world_with_length : world_with_room)(SW_U32, 1, shaped->length);
    model *to = inwards ? shaped : plain;
    const model *from = inwards ? plain : shaped;
    OK(sw_copy(on, to->array, from->array));
    memcpy(to->items, from->items, from->length * from->item_size);
    to->length = from->length;
}
