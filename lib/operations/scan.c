#include "codelets/scan/scan.h"
#include "lib/operations/combiner.h"

static sw_status scan(const char *function, sw_queue *queue, sw_array *dst, sw_array *src,
                      sw_reduction reduction, bool inclusive)
{
    sw_op op;
    sw_op_begin(&op, queue, function, &sw_scan_codelet);
    sw_op_expect_reduction(&op, reduction, false);
    const sw_operand to = sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_SET, 1);
    const sw_operand from = sw_op_array(&op, "the source", src, SW_READ, SW_RULE_COUNT, 0);
    sw_op_expect_alike(&op, to, from);
    sw_op_allow_in_place(&op, from);
    const sw_scan how = {.combiner = sw_combiner_of(sw_op_view(&op, from), reduction),
                         .inclusive = inclusive};
    sw_op_copied_value(&op, &how, NULL, sizeof how, _Alignof(sw_scan));
    return sw_op_submit(&op);
}

sw_status sw_scan_exclusive(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction)
{
    return scan(__func__, queue, dst, src, reduction, false);
}

sw_status sw_scan_inclusive(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction)
{
    return scan(__func__, queue, dst, src, reduction, true);
}
