/* Making arrays of the caller's memory, of whatever kind. */
#include "lib/memory/device.h"
#include "lib/runtime/array.h"

static sw_status check_in_place(const char *function, const sw_pointer_info *info)
{
    if (info->kind != SW_MEMORY_PINNED && info->kind != SW_MEMORY_MANAGED)
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s: in_place needs pinned or managed memory, but data is %s memory", function,
                       sw_memory_kind_name(info->kind));
    if (info->device_address != info->host_address)
        return SW_FAIL(SW_ERROR_UNAVAILABLE,
                       "%s: in_place needs one address for host and GPU, but data has two", function);
    return SW_OK;
}

static sw_status find_source(const char *function, size_t bytes, const sw_wrap_options *options,
                             sw_array_source *source)
{
    SW_TRY(sw_check_reserved(function, options->reserved, sizeof options->reserved));
    if (bytes == 0)
        return SW_OK;
    sw_pointer_info info;
    SW_TRY(sw_range_describe(function, "data", source->data, bytes, &info));
    if (options->in_place)
        SW_TRY(check_in_place(function, &info));
    unsigned node = STARPU_MAIN_RAM;
    if (info.kind == SW_MEMORY_DEVICE)
        SW_TRY(sw_gpu_node(function, info.device, &node));
    source->node = (int)node;
    source->page_locked = info.kind != SW_MEMORY_HOST;
    source->in_place = options->in_place;
    if (options->in_place && info.kind == SW_MEMORY_MANAGED) {
        const char *follows = getenv("SW_PREFETCH");
        source->managed = (sw_managed){.data = source->data,
                                       .device = info.device,
                                       .follows_work = follows && strcmp(follows, "1") == 0,
                                       .place = SW_PLACE_UNKNOWN};
    }
    return SW_OK;
}

static sw_status wrap(const char *function, sw_runner *runner, void *data, sw_scalar scalar, size_t width,
                      size_t length, const sw_wrap_options *options, sw_array **array)
{
    if (array)
        *array = NULL;
    sw_array_source source = {.wraps = true, .data = data};
    // sw_array_new() explains what is wrong with these.
    size_t bytes = 0;
    if (!runner || __builtin_mul_overflow(width, length, &bytes) ||
        __builtin_mul_overflow(bytes, sw_scalar_size(scalar), &bytes) || bytes > PTRDIFF_MAX)
        bytes = 0;
    SW_TRY(find_source(function, bytes, options ? options : &(sw_wrap_options){0}, &source));
    return sw_array_new(function, runner, &source, scalar, width, length, array);
}

sw_status sw_array_wrap(sw_runner *runner, void *data, sw_scalar scalar, size_t width, size_t length,
                        sw_array **array)
{
    return wrap(__func__, runner, data, scalar, width, length, NULL, array);
}

sw_status sw_array_wrap_with(sw_runner *runner, void *data, sw_scalar scalar, size_t width, size_t length,
                             const sw_wrap_options *options, sw_array **array)
{
    return wrap(__func__, runner, data, scalar, width, length, options, array);
}
