#include "codelets/base/codelet.h"
#include "codelets/scatter/scatter.h"
#include "codelets/shared/indexed/indexed.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    if (sw_views(step)->facts & SW_FACT_UNIQUE)
        return 0;
    return side == SW_SIDE_CPU ? sw_scatter_cpu_scratch(step) : SW_IF_GPU(sw_scatter_gpu_scratch(step));
}

static double work(const sw_step *step, sw_side side)
{
    const double passes = sw_views(step)->facts & SW_FACT_UNIQUE ? 1 : 2.5;
    return passes * sw_indexed_work(step, side);
}

SW_CODELET(scatter, .cpu = sw_scatter_cpu, .gpu = SW_IF_GPU(sw_scatter_gpu), .scratch = scratch,
           .work = work);
