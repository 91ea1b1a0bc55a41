#include "codelets/base/codelet.h"
#include "codelets/unpack/unpack.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    if (sw_list_is_unique(step) || sw_field_count(step) == 0)
        return 0;
#ifdef SW_WITH_CUDA
    if (side == SW_SIDE_CUDA)
        return sw_unpack_cuda_scratch(step);
#endif
    return side == SW_SIDE_CPU ? sw_unpack_cpu_scratch(step) : 0;
}

static double work(const sw_step *step, sw_side side)
{
    const double finding_repeats = sw_list_is_unique(step) ? 0 : side == SW_SIDE_CUDA ? 80 : 20;
    return sw_fields_work(step, side) + finding_repeats * (double)step->count;
}

SW_CODELET(unpack, .cpu = sw_unpack_cpu, .cuda = SW_IF_CUDA(sw_unpack_cuda), .scratch = scratch,
           .work = work);
