#include "codelets/pack/pack.h"
#include "codelets/shared/fields/fields.cuh"

using namespace sw_fields;

namespace
{

__global__ void __launch_bounds__(threads) pack_fields(SW_STEP_PARAMETER ref)
{
    if (const sw_step *step = sw_device_step(ref))
        move_field<SW_GATHERING>(step);
}

} // namespace

void sw_pack_gpu(const sw_step *step, sw_launch *launch)
{
    if (sw_field_count(step) > 0)
        sw_launch_kernel(launch, pack_fields, blocks_for(step, launch, threads), threads, 0);
}
