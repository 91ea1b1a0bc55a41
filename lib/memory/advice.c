/* Prefetch and advice for ranges of managed memory. */
#include "lib/base/error.h"
#include "lib/memory/device.h"

static sw_status check(const char *function, const void *data, size_t bytes, int place, sw_pointer_info *info)
{
    SW_TRY(sw_range_describe(function, "data", data, bytes, info));
    if (place != SW_HOST)
        SW_TRY(sw_device_check(function, place));
    if (bytes > 0 && info->kind != SW_MEMORY_MANAGED)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: data is %s memory, but must be managed memory", function,
                       sw_memory_kind_name(info->kind));
    return SW_OK;
}

sw_status sw_memory_prefetch(const void *data, size_t bytes, int place)
{
    sw_pointer_info info;
    SW_TRY(check(__func__, data, bytes, place, &info));
    if (bytes == 0)
        return SW_OK;
    return sw_device_report(__func__, sw_gpu.prefetch(place == SW_HOST ? info.device : place, data, bytes,
                                                      place, sw_gpu.thread_stream));
}

static sw_status advise(const char *function, const void *data, size_t bytes, sw_advice advice, bool set,
                        int place)
{
    if (advice < SW_ADVICE_MOSTLY_READ || advice > SW_ADVICE_ACCESSED_BY)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: unknown advice %d", function, (int)advice);
    const int named = advice == SW_ADVICE_MOSTLY_READ ? SW_HOST : place;
    sw_pointer_info info;
    SW_TRY(check(function, data, bytes, named, &info));
    return bytes == 0 ? SW_OK : sw_device_report(function, sw_gpu.advise(data, bytes, advice, set, named));
}

sw_status sw_memory_set_advice(const void *data, size_t bytes, sw_advice advice, int place)
{
    return advise(__func__, data, bytes, advice, true, place);
}

sw_status sw_memory_clear_advice(const void *data, size_t bytes, sw_advice advice, int place)
{
    return advise(__func__, data, bytes, advice, false, place);
}
