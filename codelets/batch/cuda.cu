/* The nodes that a group adds around its steps' own. See table.h. */
#include "codelets/base/length_rules.h"
#include "codelets/batch/table.h"
#include "codelets/gpu/cuda/launch.cuh"

namespace
{

constexpr unsigned threads = 128;

/* A kernel, because a copy node would hand over to a copy engine and back, which takes longer. Each block
 * beyond those that copy has one clearing. */
__global__ void copy_table(uint4 *dst, const uint4 *src, size_t count, const sw_clearing *clearings)
{
    sw_follow_previous_kernel();
    const size_t copying = sw_divide_up(count, threads);
    if (blockIdx.x >= copying) {
        const sw_clearing clearing = clearings[blockIdx.x - copying];
        for (size_t at = threadIdx.x; at < clearing.count; at += threads)
            clearing.words[at] = 0;
    } else if (const size_t at = size_t{blockIdx.x} * threads + threadIdx.x; at < count) {
        dst[at] = src[at];
    }
}

/* Returns whether the view reads a failed result. */
__device__ bool take_length(const char *table, sw_step *step, sw_view *view, sw_source source)
{
    const auto *writer = reinterpret_cast<const sw_step *>(table + source.step_offset);
    const sw_outcome outcome = source.filters ? *writer->outcome : sw_outcome{};
    const bool failed = source.filters && (sw_step_failed(writer, &outcome) ||
                                           sw_step_overflow(writer, &outcome) < writer->view_count);
    view->length = sw_view_result(&sw_views(writer)[source.view], writer->count, outcome.kept, failed);
    if (view->rule == SW_RULE_COUNT)
        step->count = view->length;
    return failed && (view->flags & SW_VIEW_READ);
}

__device__ void plan_step(const char *table, sw_step *step)
{
    auto *views = reinterpret_cast<sw_view *>(step + 1);
    const auto *sources = reinterpret_cast<const sw_source *>(reinterpret_cast<char *>(step) +
                                                              sw_align_up(step->size, sizeof(uint4)));
    bool halts = false;
    for (uint32_t v = threadIdx.x; v < step->view_count; v += sw_warp_size)
        if (sources[v].step_offset != 0)
            halts |= take_length(table, step, &views[v], sources[v]);
    sw_sync_warp();
    for (uint32_t v = threadIdx.x; v < step->view_count; v += sw_warp_size)
        halts |= sw_rule_check(&views[v], step->count) != SW_HALT_NONE;
    // Which halt it was, the host finds out afterwards.
    if (halts) {
        step->halt = SW_HALT_MARKED;
        sw_halt_dependants(step);
    }
    sw_sync_warp();
}

__global__ void plan_late(char *table, const __grid_constant__ sw_late_steps steps)
{
    constexpr unsigned sector_bytes = 32;
    sw_follow_previous_kernel();
    for (uint32_t i = 0; i < steps.count; i++)
        sw_prefetch(table + steps.offsets[i] + threadIdx.x * sector_bytes);
    for (uint32_t i = 0; i < steps.count; i++)
        plan_step(table, reinterpret_cast<sw_step *>(table + steps.offsets[i]));
}

} // namespace

void sw_group_copy_table(void *dst, const void *src, size_t bytes, const sw_clearing *clearings,
                         size_t clearing_count, const sw_launch *launch)
{
    const size_t count = bytes / sizeof(uint4);
    sw_launch_follower(launch, copy_table, sw_divide_up(count, threads) + clearing_count, threads, 0,
                       static_cast<uint4 *>(dst), static_cast<const uint4 *>(src), count, clearings);
}

void sw_group_plan_late(char *table, const sw_late_steps *steps, const sw_launch *launch)
{
    sw_launch_follower(launch, plan_late, 1, sw_warp_size, 0, table, *steps);
}
