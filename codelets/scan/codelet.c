#include "codelets/base/codelet.h"
#include "codelets/scan/scan.h"

#ifdef SW_WITH_CUDA
static size_t scratch(const sw_step *step, sw_side side)
{
    return side == SW_SIDE_GPU ? sw_scan_gpu_scratch(step) : 0;
}
#endif

SW_CODELET(scan, .cpu = sw_scan_cpu, .gpu = SW_IF_GPU(sw_scan_gpu), .scratch = SW_IF_GPU(scratch));
