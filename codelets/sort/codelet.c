#include "codelets/base/codelet.h"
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

static size_t scratch(const sw_step *step, sw_side side)
{
    const sw_sort_plan plan = sw_sort_plan_of(step);
#ifdef SW_WITH_CUDA
    if (side == SW_SIDE_GPU)
        return plan.room + sw_radix_gpu_scratch(&plan.radix);
#endif
    return side == SW_SIDE_CPU ? plan.room + sw_radix_cpu_scratch(&plan.radix) : 0;
}

static double work(const sw_step *step, sw_side side)
{
    // A digit's pass is bound by its instructions, not by its bytes, and on a GPU it is a launch as well.
    static const double per_key[SW_SIDE_COUNT] = {[SW_SIDE_CPU] = 25, [SW_SIDE_GPU] = 4};
    static const double per_pass[SW_SIDE_COUNT] = {[SW_SIDE_CPU] = 5e3, [SW_SIDE_GPU] = 15e6};
    const sw_sort_plan plan = sw_sort_plan_of(step);
    const sw_record_format *format = &plan.radix.format;
    const double passes = side == SW_SIDE_CPU ? sw_min(format->key_size, 4) : format->key_size;
    const double pass = per_key[side] + 2.0 * (format->key_size + format->payload_size);
    const double gathered = plan.gathers ? 2.0 * sw_views(step)[SW_SORT_VALUES_VIEW].item_size + 32 : 0;
    return passes * per_pass[side] + (double)step->count * (passes * pass + gathered);
}

SW_CODELET(sort, .cpu = sw_sort_cpu, .gpu = SW_IF_GPU(sw_sort_gpu), .scratch = scratch, .work = work);
