#include "codelets/reduce/reduce.h"
#include "codelets/exact_sum/exact_sum.h"
#include "lib/operations/combiner.h"

static void expect_counts(sw_op *op, const sw_view *dst, const sw_view *src)
{
    const unsigned dst_width = dst->item_size / dst->scalar_size;
    const unsigned src_width = src->item_size / src->scalar_size;
    if (dst->scalar != SW_I64 && dst->scalar != SW_U64)
        sw_op_refuse(op, SW_ERROR_TYPE, "the destination has scalar type %s, but a count needs i64 or u64",
                     sw_scalar_name(dst->scalar));
    else if (dst_width != src_width)
        sw_op_refuse(op, SW_ERROR_TYPE, "the destination has width %u, but the source has width %u",
                     dst_width, src_width);
}

static void expect_locations(sw_op *op, sw_operand to, const sw_view *src)
{
    const size_t wanted = src->item_size / src->scalar_size * sizeof(sw_location);
    if (sw_op_view(op, to)->item_size != wanted)
        sw_op_refuse(op, SW_ERROR_TYPE,
                     "the destination has items of %u bytes, but an sw_location for each of the source's "
                     "components takes %zu",
                     sw_op_view(op, to)->item_size, wanted);
    else if (sw_op_alignment(op, to) < _Alignof(sw_location))
        sw_op_refuse(op, SW_ERROR_TYPE, "the destination is not aligned to %zu bytes, as an sw_location is",
                     _Alignof(sw_location));
}

static sw_status reduce(const char *function, sw_queue *queue, sw_array *dst, sw_rule rule, size_t parameter,
                        sw_array *src, sw_reduction reduction)
{
    sw_op op;
    sw_op_begin(&op, queue, function, &sw_reduce_codelet);
    sw_op_expect_reduction(&op, reduction, true);
    if (parameter == 0)
        sw_op_refuse(&op, SW_ERROR_ARGUMENT, "a block must have at least one item");
    const sw_operand to = sw_op_array(&op, "the destination", dst, SW_WRITE, rule, parameter);
    const sw_operand from = sw_op_array(&op, "the source", src, SW_READ, SW_RULE_COUNT, 0);
    if (reduction == SW_COUNT_NONZERO)
        expect_counts(&op, sw_op_view(&op, to), sw_op_view(&op, from));
    else if (reduction == SW_MINLOC || reduction == SW_MAXLOC)
        expect_locations(&op, to, sw_op_view(&op, from));
    else
        sw_op_expect_alike(&op, to, from);
    sw_combiner combiner = sw_combiner_of(sw_op_view(&op, from), reduction);
    combiner.first_position = sw_index_base(sw_op_view(&op, to));
    if (combiner.exact)
        op.codelet = &sw_exact_sum_codelet;
    else
        sw_op_copied_value(&op, &combiner, NULL, sizeof combiner, _Alignof(sw_combiner));
    return sw_op_submit(&op);
}

sw_status sw_reduce(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction)
{
    return reduce(__func__, queue, dst, SW_RULE_FIXED, 1, src, reduction);
}

sw_status sw_reduce_blocks(sw_queue *queue, sw_array *dst, sw_array *src, size_t block,
                           sw_reduction reduction)
{
    return reduce(__func__, queue, dst, SW_RULE_BLOCKS, block, src, reduction);
}
