#include "codelets/base/codelet.h"
#include "codelets/scan/scan.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    (void)step;
    return side == SW_SIDE_GPU ? SW_IF_GPU(sw_scan_gpu_scratch(step)) : 0;
}

SW_CODELET(scan, .cpu = sw_scan_cpu, .gpu = SW_IF_GPU(sw_scan_gpu), .scratch = scratch);
