/* What the back end's files share. Mostly that is working on one GPU from a thread that may be the
 * application's, whose current GPU must not change. */
#ifndef SW_GPU_CUDA_CURRENT_GPU_H
#define SW_GPU_CUDA_CURRENT_GPU_H

#include "codelets/gpu/gpu.h"

#include <cuda_runtime_api.h>

SW_BEGIN_DECLS

/* Forgets a failure, which the thread's next cudaGetLastError() would take for its own. */
static inline sw_gpu_error sw_cuda_checked(cudaError_t error)
{
    if (error)
        (void)cudaGetLastError();
    return (sw_gpu_error)error;
}

/* Makes `device` current, and sets `*previous` for sw_cuda_leave() even if that fails. */
cudaError_t sw_cuda_enter(int device, int *previous);

/* Goes back to `previous`, unless the process has not opened it: CUDA calls GPU 0 current in a thread that
 * has chosen none, and would open it. Returns the checked outcome. */
sw_gpu_error sw_cuda_leave(int previous, cudaError_t outcome);

/* Whether this build has code for a GPU of this compute capability, such as 90. */
bool sw_kernels_run_on(int capability);

SW_END_DECLS
#endif
