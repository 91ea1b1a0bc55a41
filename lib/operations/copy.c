#include "codelets/copy/copy.h"
#include "lib/runtime/submit.h"

#include <starweave/move.h>

static sw_status copy(const char *function, sw_queue *queue, sw_array *dst, sw_rule rule, size_t parameter,
                      sw_array *src)
{
    sw_op op;
    sw_op_begin(&op, queue, function, &sw_copy_codelet);
    const sw_operand to = sw_op_array(&op, "the destination", dst,
                                      rule == SW_RULE_SET ? SW_WRITE : SW_READ_WRITE, rule, parameter);
    const sw_operand from = sw_op_array(&op, "the source", src, SW_READ, SW_RULE_COUNT, 0);
    sw_op_expect_alike(&op, to, from);
    return sw_op_submit(&op);
}

sw_status sw_copy(sw_queue *queue, sw_array *dst, sw_array *src)
{
    return copy(__func__, queue, dst, SW_RULE_SET, 1, src);
}

sw_status sw_copy_range(sw_queue *queue, sw_array *dst, size_t first, sw_array *src)
{
    return copy(__func__, queue, dst, SW_RULE_RANGE, first, src);
}

sw_status sw_append(sw_queue *queue, sw_array *dst, sw_array *src)
{
    return copy(__func__, queue, dst, SW_RULE_APPEND, 0, src);
}
