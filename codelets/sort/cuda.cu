#include "codelets/shared/fields/fields.cuh"
#include "codelets/sort/sort.h"

using namespace sw_fields;

namespace
{

__global__ void __launch_bounds__(threads)
    gather_values(SW_STEP_PARAMETER ref, const sw_field values, const sw_index_list positions)
{
    if (const sw_step *step = sw_device_step(ref))
        move_items<SW_GATHERING>(values, positions, step->count, share{0, blockIdx.x, gridDim.x});
}

} // namespace

void sw_sort_gpu(const sw_step *step, sw_launch *launch)
{
    if (step->count == 0)
        return;
    const sw_sort_plan plan = sw_sort_plan_of(step);
    sw_radix_sort_gpu(&plan.radix, static_cast<char *>(step->scratch) + plan.room, launch);
    if (!plan.gathers)
        return;
    const sw_view &src = sw_views(step)[SW_SORT_VALUES_VIEW];
    const sw_field values = {static_cast<char *>(src.data),
                             static_cast<char *>(sw_views(step)[SW_SORTED_VALUES_VIEW].data), step->count,
                             src.item_size, SW_SORT_VALUES_VIEW};
    const sw_index_list positions = {plan.radix.dst.payloads, 0,
                                     plan.radix.format.payload_size == sizeof(uint64_t), false};
    const uint64_t blocks = sw_divide_up(step->count * (src.item_size / src.scalar_size), threads);
    sw_launch_kernel(launch, gather_values,
                     sw_min(blocks, launch->multiprocessors * blocks_per_multiprocessor), threads, 0, values,
                     positions);
}
