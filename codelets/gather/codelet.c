#include "codelets/base/codelet.h"
#include "codelets/gather/gather.h"
#include "codelets/shared/indexed/indexed.h"

SW_CODELET(gather, .cpu = sw_gather_cpu, .cuda = SW_IF_CUDA(sw_gather_cuda), .work = sw_indexed_work);
