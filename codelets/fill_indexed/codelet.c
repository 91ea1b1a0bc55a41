#include "codelets/base/codelet.h"
#include "codelets/fill_indexed/fill_indexed.h"
#include "codelets/shared/indexed/indexed.h"

SW_CODELET(fill_indexed, .cpu = sw_fill_indexed_cpu, .gpu = SW_IF_GPU(sw_fill_indexed_gpu),
           .work = sw_indexed_work);
