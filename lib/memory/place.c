#include "lib/memory/place.h"

#include "codelets/starpu/workers.h"
#include "lib/base/error.h"
#include "lib/memory/device.h"

sw_status sw_gpu_node(const char *function, int device, unsigned *node)
{
    SW_TRY(sw_device_check(function, device));
    for (const sw_worker *worker = sw_workers; worker < sw_workers + sw_worker_count; worker++) {
        if (worker->usable && worker->side == SW_SIDE_GPU && worker->number == device) {
            *node = worker->node;
            return SW_OK;
        }
    }
    return SW_FAIL(SW_ERROR_UNAVAILABLE,
                   "%s: the runner does not drive GPU %d, which was full or left out when it started",
                   function, device);
}
