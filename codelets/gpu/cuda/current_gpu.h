/* Working on one GPU from a thread that may be the application's, whose current GPU must not change. */
#ifndef SW_GPU_CUDA_CURRENT_GPU_H
#define SW_GPU_CUDA_CURRENT_GPU_H

#ifdef SW_WITH_CUDA
#include <cuda_runtime_api.h>

/* Makes `device` current, and sets `*previous` for sw_gpu_leave() even if that fails. */
static inline cudaError_t sw_gpu_enter(int device, int *previous)
{
    *previous = device;
    (void)cudaGetDevice(previous);
    return cudaSetDevice(device);
}

/* The same for a call that needs some GPU, as pinning does. It prefers one that is open already. */
cudaError_t sw_gpu_enter_any(int *previous);

/* Goes back to `previous`, unless the process has not opened it: CUDA calls GPU 0 current in a thread that
 * has chosen none, and would open it. Also forgets a failure, which the application's next cudaGetLastError()
 * would take for its own. */
void sw_gpu_leave(int previous, cudaError_t outcome);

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
