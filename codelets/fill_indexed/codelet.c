#include "codelets/base/codelet.h"
#include "codelets/fill_indexed/fill_indexed.h"
#include "codelets/shared/indexed/indexed.h"

SW_CODELET(fill_indexed, .cpu = sw_fill_indexed_cpu, .cuda = SW_IF_CUDA(sw_fill_indexed_cuda),
           .work = sw_indexed_work);
