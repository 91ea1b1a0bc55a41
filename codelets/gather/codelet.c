#include "codelets/base/codelet.h"
#include "codelets/gather/gather.h"
#include "codelets/shared/indexed/indexed.h"

SW_CODELET(gather, .cpu = sw_gather_cpu, .gpu = SW_IF_GPU(sw_gather_gpu), .work = sw_indexed_work);
