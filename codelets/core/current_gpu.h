/* Working on one GPU from a thread that may be the application's, whose current GPU must not change. */
#ifndef SW_CORE_CURRENT_GPU_H
#define SW_CORE_CURRENT_GPU_H

#ifdef SW_WITH_CUDA
#include <cuda_runtime_api.h>

/* Makes `device` current, and sets `*previous` for sw_gpu_leave() even if that fails. */
static inline cudaError_t sw_gpu_enter(int device, int *previous)
{
    *previous = device;
    (void)cudaGetDevice(previous);
    return cudaSetDevice(device);
}

/* Also forgets a failure, which the application's next cudaGetLastError() would take for its own. */
static inline void sw_gpu_leave(int previous, cudaError_t outcome)
{
    int current = previous;
    (void)cudaGetDevice(&current);
    if (current != previous)
        (void)cudaSetDevice(previous);
    if (outcome != cudaSuccess)
        (void)cudaGetLastError();
}

/* A GPU, or the host for a negative number, as this CUDA's calls on managed memory take it. */
#if CUDART_VERSION >= 13000
static inline struct cudaMemLocation sw_cuda_location(int place)
{
    return (struct cudaMemLocation){place < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                    place < 0 ? 0 : place};
}
#else
static inline int sw_cuda_location(int place)
{
    return place < 0 ? cudaCpuDeviceId : place;
}
#endif

#endif
#endif
