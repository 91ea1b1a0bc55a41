/* What a codelet's `gpu` function is given, beside its step.
 *
 * The function may be called once, under stream capture, for a GPU graph that then runs many times. So
 * unless its codelet stands alone, it may rely on its step's pointers, capacities, types and facts, but must
 * take the count and lengths as upper bounds only, and must leave users' values to the kernels. Kernels take
 * `launch->step` as their first parameter and read the true ones from it; see device.cuh. The function
 * allocates nothing and never waits. The runtime collects the launches' errors after it returns. */
#ifndef SW_BASE_LAUNCH_H
#define SW_BASE_LAUNCH_H

#include "codelets/base/step.h"

#include <starweave/types.h>

/* The vendor's own handle, as users' functions get it. */
typedef void *sw_stream;

typedef enum sw_side {
    SW_SIDE_CPU,
    SW_SIDE_GPU,
    SW_SIDE_COUNT
} sw_side;

/* A user's choices of launch shape, or zeros. Once the step has run, the shape that it had. */
typedef struct sw_tuning {
    unsigned grid;
    unsigned block;
    int threads;
    size_t grain;
} sw_tuning;

/* Scratch memory that a GPU graph clears as it starts, off the path of its steps. */
typedef struct sw_clearing {
    uint32_t *words;
    uint64_t count;
} sw_clearing;

typedef struct sw_launch {
    sw_step_ref step;
    sw_stream stream;
    bool exact;    /* this is no capture: the step's count, lengths and values are the true ones */
    bool overlaps; /* kernels may start early; see sw_follow_previous_kernel() */
    int device;
    int multiprocessors;
    const sw_tuning *requested;
    uint32_t *block_count; /* a word on the GPU, which kernels outside graphs find as 0 and must leave so */
    sw_clearing *clearing; /* see sw_launch_clear() */
    /* The main kernel's shape, for the profile. sw_launch_kernel() sets it. */
    unsigned grid;
    unsigned block;
    /* The function may set these: an sw_gpu_error that the back end would not find by itself, and
     * whether this run paid a one-off price, which keeps it out of the cost model. */
    int error;
    bool unrepresentative;
} sw_launch;

/* Whether the step will run as the host sees it, so that it need not be a kernel, which could be halted. */
SW_INLINE bool sw_launch_is_certain(const sw_step *step, const sw_launch *launch)
{
    return launch->exact && step->guard.oldest == step->guard.ticket;
}

#endif
