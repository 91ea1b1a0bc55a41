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

MOVE(scan)
{
    const model *src = summands();
    const sw_reduction reduction = (sw_reduction)(SW_SUM + random_below(SW_MAX));
    const bool inclusive = random_below(2);
    model *dst = world_with_room(src->scalar, src->width, src->length);
    OK((inclusive ? sw_scan_inclusive : sw_scan_exclusive)(on, dst->array, src->array, reduction));
    set_items(dst, expected_scan(type_of(src), reduction, src->items, src->length, inclusive), src->length);
}
