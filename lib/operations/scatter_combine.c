#include "codelets/scatter_combine/scatter_combine.h"
#include "lib/operations/combiner.h"

sw_status sw_scatter_combine(sw_queue *queue, sw_array *dst, sw_array *src, sw_array *indexes,
                             sw_reduction reduction)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_scatter_combine_codelet);
    sw_op_expect_reduction(&op, reduction, false);
    sw_op_indexes(&op, indexes, 1);
    const sw_operand from = sw_op_array(&op, "the source", src, SW_READ, SW_RULE_EQUAL, 1);
    const sw_operand to = sw_op_array(&op, "the destination", dst, SW_READ_WRITE, SW_RULE_ANY, 0);
    sw_op_expect_alike(&op, from, to);
    const sw_combiner combiner = sw_combiner_of(sw_op_view(&op, to), reduction);
    sw_op_copied_value(&op, &combiner, NULL, sizeof combiner, _Alignof(sw_combiner));
    return sw_op_submit(&op);
}
