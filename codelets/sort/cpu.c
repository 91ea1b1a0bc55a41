#include "codelets/gather/gather.h"
#include "codelets/shared/fields/fields.h"
#include "codelets/sort/sort.h"

void sw_sort_cpu(const sw_step *step, sw_team *team)
{
    if (step->count == 0)
        return;
    const sw_sort_plan plan = sw_sort_plan_of(step);
    sw_radix_sort_cpu(&plan.radix, (char *)step->scratch + plan.room, team);
    if (!plan.gathers)
        return;
    const uint32_t size = plan.radix.format.payload_size;
    const sw_view positions = {
        .data = plan.radix.dst.payloads, .item_size = size, .scalar_size = (uint8_t)size};
    sw_inner_step gather = {
        .step = *step,
        .views = {positions, sw_views(step)[SW_SORTED_VALUES_VIEW], sw_views(step)[SW_SORT_VALUES_VIEW]}};
    gather.step.view_count = SW_FIRST_FIELD + 1;
    sw_gather_cpu(&gather.step, team);
}
