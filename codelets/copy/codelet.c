#include "codelets/base/codelet.h"
#include "codelets/copy/copy.h"

SW_CODELET(copy, .cpu = sw_copy_cpu, .gpu = SW_IF_GPU(sw_copy_gpu));
