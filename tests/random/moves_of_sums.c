/* Moves for iota, reductions and scans. */
#include "tests/random/world.h"
#include "tests/support/arithmetic.h"

static item_type type_of(const model *array)
{
    return (item_type){array->scalar, array->width};
}

/* Sums of random bytes are soon NaN, which would hide the order that they are rounded in. */
static const model *summands(void)
{
    const model *any = world_any();
    if (any->scalar < SW_F32 || random_below(3) == 0)
        return snapshot(any);
    return snapshot(world_add(any->scalar, any->width, any->length, 0,
                              random_numbers(any->scalar, any->length * any->width)));
}

static void set_items(model *dst, const void *items, size_t length)
{
    memcpy(dst->items, items, length * dst->item_size);
    dst->length = length;
}

MOVE(iota)
{
    model *dst = world_any();
    const void *first = dst->base || random_below(2) ? random_numbers(dst->scalar, dst->width) : NULL;
    const void *step = random_below(2) ? random_numbers(dst->scalar, dst->width) : NULL;
    OK(sw_iota(on, dst->array, first, step));
    set_items(dst, expected_iota(type_of(dst), first, step, dst->length), dst->length);
}

MOVE(reduce)
{
    const model *src = summands();
    const sw_reduction reduction = (sw_reduction)(SW_SUM + random_below(SW_COUNT_NONZERO));
    const size_t block = random_below(2) ? 0 : 1 + random_length(src->item_size);
    const size_t length = block ? (src->length + block - 1) / block : 1;
    const sw_scalar counter = random_below(2) ? SW_I64 : SW_U64;
    model *dst = world_with_room(reduction == SW_COUNT_NONZERO ? counter : src->scalar, src->width, length);
    OK(block ? sw_reduce_blocks(on, dst->array, src->array, block, reduction)
             : sw_reduce(on, dst->array, src->array, reduction));
    set_items(dst, expected_reduction(type_of(src), reduction, src->items, src->length, block), length);
}

/* Gives an array of locations what the model's function gave, counted from its own index base. */
static void set_locations(model *dst, sw_location *locations, size_t length)
{
    for (size_t n = 0; n < length * dst->width / 2; n++)
        locations[n].position += dst->base;
    set_items(dst, locations, length);
}

MOVE(reduce_with_positions)
{
    const model *src = snapshot(world_with_room(random_scalar(), 1 + random_below(2), 0));
    const sw_reduction reduction = random_below(2) ? SW_MINLOC : SW_MAXLOC;
    const size_t block = random_below(2) ? 0 : 8 + random_length(src->item_size);
    const size_t length = block ? (src->length + block - 1) / block : 1;
    model *dst = world_with_room(SW_I64, 2 * src->width, length);
    OK(block ? sw_reduce_blocks(on, dst->array, src->array, block, reduction)
             : sw_reduce(on, dst->array, src->array, reduction));
    set_locations(dst, expected_reduction(type_of(src), reduction, src->items, src->length, block), length);
}

SW_KERNEL(summarise, (SW_IN(float, x), SW_REDUCE(float, squares, SW_SUM), SW_REDUCE(float, low, SW_MINLOC)), {
    squares += x[i] * x[i];
    low = x[i];
});

/* A replay may shorten the array, and then the range's last iterations contribute nothing. */
SW_KERNEL_2D(add_up, (SW_IN(float, x), SW_REDUCE(double, sum, SW_SUM)), {
    if (SW_POSITION < SW_LENGTH(x))
        sum = x[SW_POSITION] * (double)j;
});

static const model *some_floats(void)
{
    const model *any = world_with_room(SW_F32, 1, 0);
    return snapshot(
        random_below(3) ? world_add(SW_F32, 1, any->length, 0, random_numbers(SW_F32, any->length)) : any);
}

MOVE(loop_with_reductions)
{
    const model *src = some_floats();
    const float *x = (const float *)src->items;
    float *squares = test_alloc(src->length * sizeof *squares);
    for (size_t i = 0; i < src->length; i++)
        squares[i] = x[i] * x[i];
    model *sum = world_with_room(SW_F32, 1, 1);
    model *low = world_with_room(SW_I64, 2, 1);
    OK(sw_for_each(on, &summarise, src->array, SW_ARGS(src->array, sum->array, low->array)));
    set_items(sum, expected_reduction(type_of(src), SW_SUM, squares, src->length, 0), 1);
    set_locations(low, expected_reduction(type_of(src), SW_MINLOC, x, src->length, 0), 1);
}

MOVE(range_with_a_reduction)
{
    const model *src = some_floats();
    const size_t columns = 1 + random_below(300);
    const size_t count = src->length / columns * columns;
    double *terms = test_alloc(count * sizeof *terms);
    for (size_t at = 0; at < count; at++)
        terms[at] = ((const float *)src->items)[at] * (double)(1 + at % columns);
    model *sum = world_with_room(SW_F64, 1, 1);
    OK(sw_for_range(on, &add_up, sw_range_2d(0, count / columns, 1, 1 + columns),
                    SW_ARGS(src->array, sum->array)));
    set_items(sum, expected_reduction(type_of(sum), SW_SUM, terms, count, 0), 1);
}

MOVE(scan)
{
    const model *src = summands();
    const sw_reduction reduction = (sw_reduction)(SW_SUM + random_below(SW_MAX));
    const bool inclusive = random_below(2);
    model *dst = world_with_room(src->scalar, src->width, src->length);
    OK((inclusive ? sw_scan_inclusive : sw_scan_exclusive)(on, dst->array, src->array, reduction));
    set_items(dst, expected_scan(type_of(src), reduction, src->items, src->length, inclusive), src->length);
}
