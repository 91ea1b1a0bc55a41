/* The GPU architectures that this build has code for. */
#ifndef SW_GPU_CUDA_ARCHITECTURES_H
#define SW_GPU_CUDA_ARCHITECTURES_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether the kernels run on a GPU of this compute capability, such as 90. */
bool sw_kernels_run_on(int capability);

#ifdef __cplusplus
}
#endif
#endif
