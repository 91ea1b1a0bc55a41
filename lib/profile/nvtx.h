/* Named ranges for NVIDIA's profilers, on the calling thread. A build without CUDA has none. */
#ifndef SW_PROFILE_NVTX_H
#define SW_PROFILE_NVTX_H

#include <stdbool.h>

/* Whether the process was started by a tool that takes ranges, such as Nsight Systems. */
bool sw_nvtx_tool_is_present(void);

void sw_nvtx_push(const char *name);
void sw_nvtx_pop(void);

#endif
