#include "codelets/base/codelet.h"
#include "codelets/iota/iota.h"

SW_CODELET(iota, .cpu = sw_iota_cpu, .cuda = SW_IF_CUDA(sw_iota_cuda));
