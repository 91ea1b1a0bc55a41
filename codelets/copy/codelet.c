#include "codelets/base/codelet.h"
#include "codelets/copy/copy.h"

SW_CODELET(copy, .cpu = sw_copy_cpu, .cuda = SW_IF_CUDA(sw_copy_cuda));
