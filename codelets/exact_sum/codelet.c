#include "codelets/base/codelet.h"
#include "codelets/exact_sum/exact_sum.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    (void)side;
    const sw_exact_blocks blocks = sw_exact_blocks_of(step);
    return blocks.items > SW_EXACT_SHORT_BLOCK
               ? sw_min(blocks.sums, SW_EXACT_MANY_SUMS) * sizeof(sw_exact_sum)
               : 0;
}

static double work(const sw_step *step, sw_side side)
{
    (void)side;
    return (double)step->count * sw_views(step)[1].item_size +
           (double)sw_exact_blocks_of(step).sums * sizeof(sw_exact_sum);
}

SW_CODELET(exact_sum, .cpu = sw_exact_sum_cpu, .gpu = SW_IF_GPU(sw_exact_sum_gpu), .scratch = scratch,
           .work = work);
