#include "codelets/gpu/cuda/launch.cuh"
#include "codelets/read/read.h"

namespace
{

__global__ void read_bytes(SW_STEP_PARAMETER ref)
{
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    if (threadIdx.x < step->count * sw_views(step)->item_size)
        reinterpret_cast<char *>(step->outcome->items)[threadIdx.x] =
            sw_view_start(sw_views(step))[threadIdx.x];
    if (step->entry)
        return;
    sw_sync_warp();
    if (threadIdx.x == 0) {
        __threadfence_system();
        step->outcome->has_ended = true;
    }
}

} // namespace

void sw_read_gpu(const sw_step *, sw_launch *launch)
{
    sw_launch_kernel(launch, read_bytes, 1, sizeof(sw_outcome::items), 0);
}
