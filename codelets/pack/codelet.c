#include "codelets/base/codelet.h"
#include "codelets/pack/pack.h"

SW_CODELET(pack, .cpu = sw_pack_cpu, .cuda = SW_IF_CUDA(sw_pack_cuda), .work = sw_fields_work);
