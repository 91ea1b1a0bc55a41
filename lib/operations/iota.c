#include "codelets/iota/iota.h"
#include "lib/operations/value.h"

#include <starweave/reduce.h>

static bool can_list_positions(const sw_view *view)
{
    return view->scalar < SW_F32 && view->item_size == view->scalar_size &&
           view->scalar_size >= sizeof(int32_t) && sw_index_limit(view, view->capacity) == view->capacity;
}

sw_status sw_iota_typed_(sw_queue *queue, sw_array *dst, const void *first, const void *step,
                         sw_pointee_ first_type, sw_pointee_ step_type)
{
    sw_op op;
    sw_op_begin(&op, queue, "sw_iota", &sw_iota_codelet);
    const sw_operand to = sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_COUNT, 0);
    const sw_view view = *sw_op_view(&op, to);
    sw_progression terms = {.real = view.scalar >= SW_F32};
    sw_op_copied_value(&op, &terms, NULL, sizeof terms, _Alignof(sw_progression));
    if (first)
        terms.first = (uint32_t)sw_op_item(&op, "first", first, first_type, to);
    if (step)
        terms.step = (uint32_t)sw_op_item(&op, "step", step, step_type, to);
    if (!first && !step && can_list_positions(&view))
        sw_op_flag(&op, to, SW_VIEW_ASCENDS);
    return sw_op_submit(&op);
}

sw_status(sw_iota)(sw_queue *queue, sw_array *dst, const void *first, const void *step)
{
    return sw_iota_typed_(queue, dst, first, step, sw_unknown_pointee, sw_unknown_pointee);
}
