#include "codelets/loop/loop.h"

SW_CODELET(loop, .cpu = sw_loop_cpu, .gpu = SW_IF_GPU(sw_loop_gpu));
