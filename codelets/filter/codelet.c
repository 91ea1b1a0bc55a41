#include "codelets/core/codelet.h"
#include "codelets/core/workers.h"
#include "codelets/filter/filter.h"

static int largest_team(void)
{
    int largest = 1;
    for (unsigned id = 0; id < sw_worker_count; id++)
        if (sw_workers[id].side == SW_SIDE_CPU && sw_workers[id].cores.count > largest)
            largest = sw_workers[id].cores.count;
    return largest;
}

static size_t scratch(const sw_step *step, sw_side side)
{
#ifdef SW_WITH_CUDA
    if (side == SW_SIDE_CUDA)
        return sw_filter_cuda_scratch(step);
#endif
    return side == SW_SIDE_CPU ? sw_filter_cpu_scratch(step, largest_team()) : 0;
}

#define KERNELS .cpu = sw_filter_cpu, .cuda = SW_IF_CUDA(sw_filter_cuda), .scratch = scratch

SW_CODELET(filter, KERNELS);
SW_CODELET(filter_indexes, KERNELS);
SW_CODELET(partition, KERNELS);
