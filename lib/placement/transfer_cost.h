/* What moving data really costs a task that may run on either side.
 *
 * StarPU charges each task the whole transfer, at the speed of pinned memory, and nothing for the way back.
 * A loop over host data would then never reach the GPU, and a one-off operation might. This works out a
 * fairer charge and, since a scheduler's own has no hook, passes the difference through the performance
 * model. */
#ifndef SW_PLACEMENT_TRANSFER_COST_H
#define SW_PLACEMENT_TRANSFER_COST_H

#include "codelets/starpu/job.h"

/* Who wants an array: work for one side (the values of sw_side), or work for either. */
enum {
    SW_DEMAND_EITHER = SW_SIDE_COUNT,
    SW_DEMAND_KINDS
};

/* How an array is being used, and on which side. These are hints, so they are read without a lock. */
typedef struct sw_usage {
    atomic_uint pending[SW_DEMAND_KINDS];
    /* Whether what is written next is expected to be read on that side, by the caller. */
    atomic_bool returns_to[SW_SIDE_COUNT];
    /* How many of the latest graph's tasks use it and may run on either side. */
    atomic_uint uses_per_launch;
    /* Whether a graph has used it, and whether the caller has acquired it since. */
    atomic_bool launched;
    atomic_bool visited;
    /* Whether the latest task that had to move it or wrote it chose a GPU, and how often that has changed. */
    atomic_bool on_gpu;
    atomic_uchar changes;
    /* Microseconds that tasks have lost on their slower side, for want of this array on the other,
     * less what other tasks have gained there. */
    _Atomic float lost_time;
} sw_usage;

/* The caller has acquired the array on that side, with these SW_VIEW_READ and SW_VIEW_WRITE bits. */
void sw_transfer_cost_note_acquire(sw_usage *usage, sw_side side, uint8_t access);

/* Sets the job's `bias`, once it has been estimated, or keeps a tiny task on the CPU with its data. Now and
 * then the bias favours a side that has lost, to measure it again. */
void sw_transfer_cost_weigh(sw_job *job, struct starpu_task *task);

#endif
