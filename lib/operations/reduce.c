#include "codelets/reduce/reduce.h"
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
    else
        sw_op_expect_alike(&op, to, from);
    const sw_combiner combiner = sw_combiner_of(sw_op_view(&op, from), reduction);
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
