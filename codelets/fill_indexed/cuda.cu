#include "codelets/fill_indexed/fill_indexed.h"
#include "codelets/shared/indexed/indexed.cuh"

void sw_fill_indexed_gpu(const sw_step *step, sw_launch *launch)
{
    sw_indexed::launch_mover<SW_FILLING>(step, launch);
}
