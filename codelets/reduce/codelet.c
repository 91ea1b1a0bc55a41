#include "codelets/base/codelet.h"
#include "codelets/reduce/reduce.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    return side == SW_SIDE_CPU ? sw_reduce_cpu_scratch(step) : SW_IF_GPU(sw_reduce_gpu_scratch(step));
}

static double work(const sw_step *step, sw_side side)
{
    (void)side;
    const sw_view *views = sw_views(step);
    return (double)step->count * views[1].item_size +
           (double)sw_divide_up(step->count, sw_first_pass(step).block_items) * views[0].item_size;
}

SW_CODELET(reduce, .cpu = sw_reduce_cpu, .gpu = SW_IF_GPU(sw_reduce_gpu), .scratch = scratch, .work = work);
