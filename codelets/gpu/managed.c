#include "codelets/gpu/managed.h"

int sw_node_place(unsigned node)
{
    return sw_node_is_gpu(node) ? starpu_memory_node_get_devid(node) : SW_PLACE_HOST;
}

void sw_managed_follow(sw_managed *managed, size_t bytes, int place, sw_stream stream)
{
    if (bytes == 0 || atomic_exchange(&managed->place, place) == place)
        return;
    if (place >= 0)
        (void)sw_gpu.prefetch(place, managed->data, bytes, place, stream);
    else if (!sw_gpu.prefetch(managed->device, managed->data, bytes, place, sw_gpu.thread_stream))
        (void)sw_gpu.synchronize(managed->device, sw_gpu.thread_stream);
}
