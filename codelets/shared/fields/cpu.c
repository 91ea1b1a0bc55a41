#include "codelets/base/length_rules.h"
#include "codelets/shared/fields/fields.h"

_Static_assert(offsetof(sw_inner_step, views) == sizeof(sw_step), "views follow their step");

sw_inner_step sw_inner_step_of(const sw_step *step, uint32_t field)
{
    const sw_view *views = sw_views(step);
    const sw_field where = sw_field_of(step, field);
    sw_inner_step inner = {
        .step = *step,
        .views = {views[0], {.data = where.packed, .item_size = where.item_size}, views[where.view]}};
    inner.step.view_count = SW_FIRST_FIELD + 1;
    return inner;
}

static void report_fault(const sw_step *step, uint32_t field, const sw_outcome *outcome)
{
    const sw_index_list list = sw_index_list_of(step);
    const uint64_t position = ~outcome->fault[0] >> SW_FAULT_BITS;
    sw_report_index(step, position, sw_index_at(&list, position), SW_FIRST_FIELD + field);
}

void sw_move_fields(const sw_step *step, sw_team *team, void (*kernel)(const sw_step *, sw_team *))
{
    for (uint32_t field = 0; field < sw_field_count(step) && step->count > 0; field++) {
        sw_outcome outcome = {0};
        sw_inner_step inner = sw_inner_step_of(step, field);
        inner.step.outcome = &outcome;
        inner.views->facts |= sw_outcome_facts(step->outcome);
        kernel(&inner.step, team);
        if (outcome.fault[0]) {
            report_fault(step, field, &outcome);
        } else if (outcome.examined) {
            step->outcome->examined = true;
            step->outcome->saw_repeat = outcome.saw_repeat;
            step->outcome->saw_descent = outcome.saw_descent;
        }
    }
}

double sw_fields_work(const sw_step *step, sw_side side)
{
    double work = 0;
    for (uint32_t field = 0; field < sw_field_count(step); field++) {
        const sw_inner_step inner = sw_inner_step_of(step, field);
        work += sw_indexed_work(&inner.step, side);
    }
    return work;
}
