#include "codelets/gpu/managed.h"

#include "codelets/gpu/cuda/current_gpu.h"

#include <starpu.h>

int sw_node_place(unsigned node)
{
    return starpu_node_get_kind(node) == STARPU_CUDA_RAM ? starpu_memory_node_get_devid(node) : SW_PLACE_HOST;
}

#ifdef SW_WITH_CUDA
int sw_managed_prefetch(const void *data, size_t bytes, int place, struct CUstream_st *stream)
{
#if CUDART_VERSION >= 13000
    return cudaMemPrefetchAsync(data, bytes, sw_cuda_location(place), 0, stream);
#else
    return cudaMemPrefetchAsync(data, bytes, sw_cuda_location(place), stream);
#endif
}
#endif

void sw_managed_follow(sw_managed *managed, size_t bytes, int place, struct CUstream_st *stream)
{
    if (bytes == 0 || atomic_exchange(&managed->place, place) == place)
        return;
#ifdef SW_WITH_CUDA
    int previous = 0;
    cudaError_t error = sw_gpu_enter(place < 0 ? managed->device : place, &previous);
    if (!error)
        error = sw_managed_prefetch(managed->data, bytes, place, place < 0 ? cudaStreamPerThread : stream);
    if (!error && place < 0)
        error = cudaStreamSynchronize(cudaStreamPerThread);
    sw_gpu_leave(previous, error);
#else
    (void)stream;
#endif
}
