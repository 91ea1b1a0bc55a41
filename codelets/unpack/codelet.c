#include "codelets/base/codelet.h"
#include "codelets/unpack/unpack.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    if (sw_list_is_unique(step) || sw_field_count(step) == 0)
        return 0;
    return side == SW_SIDE_CPU ? sw_unpack_cpu_scratch(step) : SW_IF_GPU(sw_unpack_gpu_scratch(step));
}

static double work(const sw_step *step, sw_side side)
{
    const double finding_repeats = sw_list_is_unique(step) ? 0 : side == SW_SIDE_GPU ? 80 : 20;
    return sw_fields_work(step, side) + finding_repeats * (double)step->count;
}

SW_CODELET(unpack, .cpu = sw_unpack_cpu, .gpu = SW_IF_GPU(sw_unpack_gpu), .scratch = scratch, .work = work);
