#include "lib/base/error.h"
#include "lib/memory/backend.h"

sw_status sw_device_check(const char *function, int device)
{
    const char *reason = NULL;
    const int count = sw_backend_count(&reason);
    if (count == 0)
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: this needs a GPU, but %s", function, reason);
    if (device < 0 || device >= count)
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: there is no GPU %d; this process sees %d", function, device,
                       count);
    return SW_OK;
}

sw_status sw_device_count(int *count)
{
    SW_REQUIRE(count);
    const char *reason = NULL;
    *count = sw_backend_count(&reason);
    return SW_OK;
}

sw_status sw_device_get_info(int device, sw_device_info *info)
{
    SW_REQUIRE(info);
    SW_TRY(sw_device_check(__func__, device));
    return sw_gpu_backend.describe(__func__, device, info);
}

sw_status sw_device_memory(int device, size_t *free_bytes, size_t *total_bytes)
{
    SW_TRY(sw_device_check(__func__, device));
    size_t unwanted = 0;
    return sw_gpu_backend.memory(__func__, device, free_bytes ? free_bytes : &unwanted,
                                 total_bytes ? total_bytes : &unwanted);
}

sw_status sw_device_set_current(int device)
{
    SW_TRY(sw_device_check(__func__, device));
    return sw_gpu_backend.set_current(__func__, device);
}

sw_status sw_device_get_current(int *device)
{
    SW_REQUIRE(device);
    SW_TRY(sw_device_check(__func__, 0));
    return sw_gpu_backend.get_current(__func__, device);
}
