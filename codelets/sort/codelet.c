#include "codelets/base/codelet.h"
#include "codelets/sort/sort.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    const sw_sort_plan plan = sw_sort_plan_of(step);
    return side == SW_SIDE_CPU ? plan.room + sw_radix_cpu_scratch(&plan.radix)
                               : SW_IF_GPU(plan.room + sw_radix_gpu_scratch(&plan.radix));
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
