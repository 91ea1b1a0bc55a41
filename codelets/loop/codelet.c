#include "codelets/loop/loop.h"

SW_CODELET(loop, .cpu = sw_loop_cpu, .cuda = SW_IF_CUDA(sw_loop_cuda));
