#include "codelets/gather/gather.h"
#include "lib/runtime/submit.h"

#include <starweave/move.h>

static sw_status gather(const char *function, sw_queue *queue, sw_array *dst, sw_rule rule, size_t parameter,
                        sw_array *src, sw_array *indexes)
{
    sw_op op;
    sw_op_begin(&op, queue, function, &sw_gather_codelet);
    sw_op_indexes(&op, indexes, 1);
    const sw_operand to = sw_op_array(&op, "the destination", dst,
                                      rule == SW_RULE_SET ? SW_WRITE : SW_READ_WRITE, rule, parameter);
    sw_op_array(&op, "the source", src, SW_READ, SW_RULE_ANY, 0);
    sw_op_expect_all_alike(&op, to);
    return sw_op_submit(&op);
}

sw_status sw_gather(sw_queue *queue, sw_array *dst, sw_array *src, sw_array *indexes)
{
    return gather(__func__, queue, dst, SW_RULE_SET, 1, src, indexes);
}

sw_status sw_gather_range(sw_queue *queue, sw_array *dst, size_t first, sw_array *src, sw_array *indexes)
{
    return gather(__func__, queue, dst, SW_RULE_RANGE, first, src, indexes);
}

sw_status sw_gather_multi(sw_queue *queue, sw_array *dst, sw_array *const *sources, size_t count,
                          sw_array *pairs)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_gather_codelet);
    sw_op_indexes(&op, pairs, 2);
    const sw_operand to = sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_SET, 1);
    sw_op_arrays(&op, "source", sources, count, SW_READ, SW_RULE_ANY, 0);
    sw_op_expect_all_alike(&op, to);
    return sw_op_submit(&op);
}
