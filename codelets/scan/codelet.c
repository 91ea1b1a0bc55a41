#include "codelets/base/codelet.h"
#include "codelets/scan/scan.h"

#ifdef SW_WITH_CUDA
static size_t scratch(const sw_step *step, sw_side side)
{
    return side == SW_SIDE_CUDA ? sw_scan_cuda_scratch(step) : 0;
}
#endif

SW_CODELET(scan, .cpu = sw_scan_cpu, .cuda = SW_IF_CUDA(sw_scan_cuda), .scratch = SW_IF_CUDA(scratch));
