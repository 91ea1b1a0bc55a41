#include "codelets/base/codelet.h"
#include "codelets/pack/pack.h"

SW_CODELET(pack, .cpu = sw_pack_cpu, .gpu = SW_IF_GPU(sw_pack_gpu), .work = sw_fields_work);
