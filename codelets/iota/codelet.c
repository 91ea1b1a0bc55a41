#include "codelets/base/codelet.h"
#include "codelets/iota/iota.h"

SW_CODELET(iota, .cpu = sw_iota_cpu, .gpu = SW_IF_GPU(sw_iota_gpu));
