#include "codelets/loop/loop.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    return side == SW_SIDE_GPU ? sw_loop_gpu_scratch(step) : 0;
}

SW_CODELET(loop, .cpu = sw_loop_cpu, .gpu = SW_IF_GPU(sw_loop_gpu), .scratch = scratch);
