/* What the codelets know of each StarPU worker. The engine fills this in before it submits any task. */
#ifndef SW_STARPU_WORKERS_H
#define SW_STARPU_WORKERS_H

#include "codelets/batch/gpu.h"
#include "codelets/gpu/driver.h"
#include "codelets/gpu/gpu.h"

#include <starpu.h>
#include <stdatomic.h>

typedef struct sw_worker {
    bool usable; /* a CPU or GPU worker */
    sw_side side;
    int number; /* its team's, or its GPU's */
    unsigned node;
    size_t memory; /* the most that one task's data may take on its node */
    sw_cores cores;
    sw_gpu_executor gpu;
    /* Of a team, while steps may be fused: its own, and those of a thread that stands in for it. */
    sw_repeats *repeats;
    sw_repeats *stand_in_repeats;
    atomic_int running;      /* jobs that it has begun and not finished */
    atomic_uint finished;    /* so far */
    atomic_bool leaves_core; /* its latest job leaves one for a thread that polls */
} sw_worker;

/* Host callbacks run on threads that StarPU does not know, which count as one more worker. */
enum {
    SW_CALLBACK_WORKER = STARPU_NMAXWORKERS,
    SW_WORKER_SLOTS
};

extern sw_worker sw_workers[SW_WORKER_SLOTS];
extern unsigned sw_worker_count;

static inline sw_side sw_node_side(unsigned node)
{
    return sw_node_is_gpu(node) ? SW_SIDE_GPU : SW_SIDE_CPU;
}

/* A usable worker of that team or GPU, or of any for a negative `number`. NULL if there is none. */
const sw_worker *sw_worker_find(sw_side side, int number);

/* The bytes that StarPU may allocate on a memory node. */
size_t sw_node_memory(unsigned node);

/* Describes the running StarPU's workers. CPU worker i gets `teams[i]`, or one thread if `teams` is NULL.
 * Returns false if a GPU's pinned memory cannot be had. */
bool sw_workers_setup(const sw_cores *teams);
void sw_workers_teardown(void);

#endif
