#include "codelets/shared/kernel/call.h"

#include "codelets/shared/kernel/state.h"

void sw_call_bind(const sw_call *call, const sw_step *step, sw_binding bindings[SW_MAX_PARAMETERS])
{
    const sw_view *view = sw_views(step) + call->first_view;
    size_t offset = call->values_offset;
    for (const sw_parameter *parameter = call->kernel->parameters; parameter->kind; parameter++) {
        if (sw_parameter_is_array(parameter)) {
            *bindings++ = (sw_binding){view->data, sw_bound_length(view, step->count)};
            view++;
        } else if (parameter->kind == SW_PARAMETER_VALUE) {
            offset = sw_align_up(offset, parameter->alignment);
            *bindings++ = (sw_binding){.data = (char *)sw_values(step) + offset};
            offset += parameter->size;
        }
    }
}
