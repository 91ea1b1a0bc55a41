/* The nodes that a group adds around its steps' own. See table.h. */
#include "codelets/core/launch.cuh"
#include "codelets/core/plan.h"
#include "codelets/group/table.h"

namespace
{

constexpr unsigned threads = 128;

/* A kernel, because a copy node would hand over to a copy engine and back, which takes longer. */
__global__ void copy_table(uint4 *dst, const uint4 *src, size_t count)
{
    sw_follow_previous_kernel();
    const size_t at = size_t{blockIdx.x} * threads + threadIdx.x;
    if (at < count)
        dst[at] = src[at];
}

__global__ void plan_late(char *table, uint32_t step_offset, uint32_t sources_offset)
{
    sw_follow_previous_kernel();
    auto *step = reinterpret_cast<sw_step *>(table + step_offset);
    auto *views = reinterpret_cast<sw_view *>(step + 1);
    const auto *sources = reinterpret_cast<const sw_source *>(table + sources_offset);
    for (uint32_t v = threadIdx.x; v < step->view_count; v += warpSize) {
        if (sources[v].step_offset == 0)
            continue;
        const auto *writer = reinterpret_cast<const sw_step *>(table + sources[v].step_offset);
        const sw_outcome *outcome = writer->outcome;
        const bool failed =
            sw_step_failed(writer, outcome) || sw_step_overflow(writer, outcome) < writer->view_count;
        views[v].length =
            sw_view_result(&sw_views(writer)[sources[v].view], writer->count, outcome->kept, failed);
        if (views[v].rule == SW_RULE_COUNT)
            step->count = views[v].length;
        if (failed && (views[v].flags & SW_VIEW_READ))
            step->halt = SW_HALT_MARKED;
    }
    __syncwarp();
    for (uint32_t v = threadIdx.x; v < step->view_count; v += warpSize)
        if (const sw_halt halt = sw_rule_check(&views[v], step->count))
            step->halt = halt;
}

} // namespace

void sw_group_copy_table(void *dst, const void *src, size_t bytes, const sw_launch *launch)
{
    const size_t count = bytes / sizeof(uint4);
    sw_launch_follower(launch, copy_table, sw_divide_up(count, threads), threads, 0,
                       static_cast<uint4 *>(dst), static_cast<const uint4 *>(src), count);
}

void sw_group_plan_late(char *table, uint32_t step_offset, uint32_t sources_offset, const sw_launch *launch)
{
    sw_launch_follower(launch, plan_late, 1, 32, 0, table, step_offset, sources_offset);
}
