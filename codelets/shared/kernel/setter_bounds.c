#include "codelets/shared/kernel/setter_bounds.h"

#include "codelets/base/team.h"
#include "codelets/shared/kernel/faults.h"
#include "codelets/shared/kernel/state.h"

/* Finds the fault that a GPU would report for the iteration. Returns its target, or 0. */
static uint32_t find_fault(const sw_call *call, const sw_step *step, const int64_t indexes[2],
                           uint64_t *value)
{
    const sw_subscripts *subscripts = &sw_state_of(call->kernel)->subscripts;
    uint32_t found = 0;
    for (const sw_subscript_span *span = subscripts->spans; span < subscripts->spans + subscripts->span_count;
         span++) {
        if (span->index == SW_UNKNOWN_INDEX)
            continue;
        const sw_view *view =
            &sw_views(step)[call->first_view + sw_views_before(call->kernel, span->parameter)];
        const sw_shape *shape = span->rank && view->rank ? sw_view_shape(step, view) : NULL;
        const int64_t size = shape ? shape->extent[span->axis] : sw_bound_length(view, step->count);
        const uint64_t base = (uint64_t)(span->index == SW_NO_INDEX ? 0 : indexes[span->index]) -
                              (uint64_t)(shape ? shape->first[span->axis] : 0);
        const uint64_t worst = sw_max(base + (uint64_t)span->lowest, base + (uint64_t)span->highest);
        const uint32_t target =
            SW_FAULT_ARRAY(span->parameter, true) + (span->rank ? span->axis : SW_FAULT_LENGTH);
        if (worst >= (uint64_t)size && (!found || target < found || (target == found && worst > *value))) {
            found = target;
            *value = worst;
        }
    }
    return found;
}

int64_t sw_setter_fitting(const sw_call *call, const sw_step *step, const int64_t *positions, int64_t count,
                          int64_t first)
{
    // Both indexes ascend, so the ends decide.
    uint64_t value = 0;
    if (count == 0 || (!find_fault(call, step, (int64_t[]){positions[0], first}, &value) &&
                       !find_fault(call, step, (int64_t[]){positions[count - 1], first + count - 1}, &value)))
        return count;
    for (int64_t at = 0;; at++) {
        const uint32_t target = find_fault(call, step, (int64_t[]){positions[at], first + at}, &value);
        if (target) {
            sw_report_index(step, (uint64_t)positions[at], value, target);
            return at;
        }
    }
}
