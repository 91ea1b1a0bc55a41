#include "codelets/gather/gather.h"
#include "codelets/shared/indexed/indexed.cuh"

void sw_gather_gpu(const sw_step *step, sw_launch *launch)
{
    sw_indexed::launch_mover<SW_GATHERING>(step, launch);
}
