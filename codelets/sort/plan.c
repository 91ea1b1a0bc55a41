#include "codelets/sort/sort.h"

sw_sort_plan sw_sort_plan_of(const sw_step *step)
{
    const sw_view *views = sw_views(step);
    const sw_sorting *sorting = sw_values(step);
    sw_sort_plan plan = {.radix = {.format = {sorting->ranking, views->item_size, 0},
                                   .dst = {views[1].data, NULL},
                                   .src = {views->data, NULL},
                                   .count = step->count,
                                   .digits = views->item_size},
                         .gathers = sorting->kind == SW_SORT_GATHERING};
    sw_radix_sort *radix = &plan.radix;
    if (sorting->kind == SW_SORT_CARRYING) {
        radix->format.payload_size = views[SW_SORT_VALUES_VIEW].item_size;
        radix->src.payloads = views[SW_SORT_VALUES_VIEW].data;
        radix->dst.payloads = views[SW_SORTED_VALUES_VIEW].data;
    } else if (sorting->kind == SW_SORT_GATHERING) {
        radix->format.payload_size = sw_position_size(step->count);
        radix->dst.payloads = step->scratch;
        plan.room = sw_radix_room(step->count, radix->format.payload_size);
    } else if (sorting->kind == SW_SORT_POSITIONS) {
        radix->format.payload_size = views[1].item_size;
        radix->dst = (sw_records){step->scratch, views[1].data};
        radix->base = sw_index_base(&views[1]);
        plan.room = sw_radix_room(step->count, views->item_size);
    }
    return plan;
}
