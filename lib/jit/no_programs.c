/* Stands for programs.c in a build without CUDA. */
#include "lib/jit/kernel.h"

sw_program *sw_op_program(sw_op *op, const sw_kernel *kernel, const sw_kernel *second, const char *frame)
{
    (void)op, (void)kernel, (void)second, (void)frame;
    return NULL;
}

sw_status sw_kernel_compile_in(const char *function, const sw_kernel *kernel, const sw_kernel *second,
                               const char *frame, int capability)
{
    (void)kernel, (void)second, (void)frame, (void)capability;
    return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: this build of Starweave has no CUDA, and so no NVRTC",
                   function);
}
