/* A program is one CUDA kernel that NVRTC has compiled from users' kernels and a frame. It lives as long as
 * the process, so a step may keep its address among its values.
 *
 * A frame is source text, most often a few #defines and the #include of a header that a Local.am has added
 * to `embedded_sources`. It sees device.cuh, call.h and one type for each kernel: sw_user_loop,
 * sw_user_predicate or sw_user_setter. It includes no system header, and defines
 *
 *     extern "C" __global__ void SW_ENTRY(SW_STEP_PARAMETER ref, sw_call call, ...)
 *     {
 *         const sw_step *step = sw_device_step(ref);
 *         ...
 *         const sw_user_predicate keeps(step, call);     // loads the arguments into registers
 *         if (keeps(i))                                  // a setter is called as set(i, j)
 */
#ifndef SW_CODELETS_KERNEL_PROGRAM_H
#define SW_CODELETS_KERNEL_PROGRAM_H

#include "codelets/base/launch.h"

typedef struct sw_program sw_program;

/* What suits a program on one GPU, without dynamic shared memory. */
typedef struct __attribute__((aligned(8))) sw_occupancy {
    unsigned block;              /* the size, up to 256, that keeps the most threads resident */
    unsigned blocks_per_machine; /* how many of those are resident at once */
} sw_occupancy;

#ifdef __cplusplus
extern "C" {
#endif

/* A program with no code yet, or NULL without memory. */
sw_program *sw_program_create(void);

/* Gives a program its code, a cubin or PTX, for one GPU. Returns NULL, or else what went wrong. */
const char *sw_program_load(sw_program *program, int device, const void *image, const char *entry);

bool sw_program_is_loaded(const sw_program *program, int device);

/* These are for a codelet's `gpu` function, and leave a failure in `launch->error`. A program's first use
 * on a GPU is kept out of the cost model. */

sw_occupancy sw_program_occupancy(sw_program *program, sw_launch *launch);

/* Like sw_launch_kernel(). `parameters` points to each of the entry's, so it starts with `&launch->step`. */
void sw_program_launch(sw_program *program, sw_launch *launch, uint64_t blocks, unsigned threads,
                       size_t shared_bytes, void **parameters);

#ifdef __cplusplus
}
#endif
#endif
