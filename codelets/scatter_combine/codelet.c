#include "codelets/base/codelet.h"
#include "codelets/scatter_combine/scatter_combine.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    if (sw_list_is_unique(step) || sw_field_count(step) == 0)
        return 0;
    return side == SW_SIDE_CPU ? sw_scatter_combine_cpu_scratch(step)
                               : SW_IF_GPU(sw_scatter_combine_gpu_scratch(step));
}

static double work(const sw_step *step, sw_side side)
{
    const double pass = 1.5 * sw_fields_work(step, side);
    if (side == SW_SIDE_CPU || sw_list_is_unique(step) || sw_combines_atomically(step))
        return pass;
    // The list is sorted, and then one GPU thread takes the positions of an index in turn, or skips them.
    const double sorting = 100;
    const double turn = 1e4;
    const uint64_t most_turns = 32 << 10;
    uint64_t turns = step->count / sw_max(1, sw_field_of(step, 0).limit);
    if (sw_field_combiner(step, 0)->kind == SW_ADD_REALS)
        turns = sw_min(turns, most_turns);
    return pass + (double)step->count * sorting + (double)turns * turn;
}

SW_CODELET(scatter_combine, .cpu = sw_scatter_combine_cpu, .gpu = SW_IF_GPU(sw_scatter_combine_gpu),
           .scratch = scratch, .work = work);
