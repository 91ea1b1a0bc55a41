/* The GPU architectures that this build has code for. */
#ifndef SW_GPU_CUDA_ARCHITECTURES_H
#define SW_GPU_CUDA_ARCHITECTURES_H

#include <stdbool.h>

SW_BEGIN_DECLS

/* Whether the kernels run on a GPU of this compute capability, such as 90. */
bool sw_kernels_run_on(int capability);

SW_END_DECLS
#endif
