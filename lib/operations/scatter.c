#include "codelets/scatter/scatter.h"
#include "lib/runtime/submit.h"

#include <starweave/move.h>

static sw_status scatter(const char *function, sw_queue *queue, sw_array *dst, sw_array *src, sw_rule rule,
                         size_t parameter, sw_array *indexes)
{
    sw_op op;
    sw_op_begin(&op, queue, function, &sw_scatter_codelet);
    sw_op_indexes(&op, indexes, 1);
    const sw_operand from = sw_op_array(&op, "the source", src, SW_READ, rule, parameter);
    sw_op_array(&op, "the destination", dst, SW_READ_WRITE, SW_RULE_ANY, 0);
    sw_op_expect_all_alike(&op, from);
    return sw_op_submit(&op);
}

sw_status sw_scatter(sw_queue *queue, sw_array *dst, sw_array *src, sw_array *indexes)
{
    return scatter(__func__, queue, dst, src, SW_RULE_EQUAL, 1, indexes);
}

sw_status sw_scatter_range(sw_queue *queue, sw_array *dst, sw_array *src, size_t first, sw_array *indexes)
{
    return scatter(__func__, queue, dst, src, SW_RULE_RANGE, first, indexes);
}

sw_status sw_scatter_multi(sw_queue *queue, sw_array *const *destinations, size_t count, sw_array *src,
                           sw_array *pairs)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_scatter_codelet);
    sw_op_indexes(&op, pairs, 2);
    const sw_operand from = sw_op_array(&op, "the source", src, SW_READ, SW_RULE_EQUAL, 1);
    sw_op_arrays(&op, "destination", destinations, count, SW_READ_WRITE, SW_RULE_ANY, 0);
    sw_op_expect_all_alike(&op, from);
    return sw_op_submit(&op);
}
