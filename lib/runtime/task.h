/* A task is a job on its way through a queue: what the pending list, errors and profiles need beside it. */
#ifndef SW_RUNTIME_TASK_H
#define SW_RUNTIME_TASK_H

#include "lib/runtime/callback.h"
#include "lib/runtime/lookahead.h"
#include "lib/runtime/op.h"
#include "lib/runtime/wait.h"

/* How errors and profiles speak of a step. */
typedef struct sw_step_names {
    sw_label label;
    const sw_operand_name *operands; /* one per view */
    size_t rank;                     /* its place in its graph's recording */
} sw_step_names;

typedef struct sw_task {
    sw_job job;
    sw_request request;
    const sw_step_names *names; /* one per step */
    size_t scratch[SW_SIDE_COUNT];
    double submitted;      /* from starpu_timing_now(), while there is an observer */
    sw_position failed_at; /* the tasks of one launch share a sequence number; others leave it 0 */
    bool after_queue;      /* it is a host callback */
    sw_callback callback;
    sw_deferral deferral;
    void (*when_ready)(struct sw_task *task);       /* optional; before it is placed */
    void (*when_well_placed)(struct sw_task *task); /* optional; if the costs favour its faster side */
    void (*dispose)(void *task);                    /* frees it */
} sw_task;

static inline const sw_task *sw_task_of(const sw_job *job)
{
    return SW_CONTAINER(job, const sw_task, job);
}

/* Order lock. Makes the one-step task of a described operation, in a single allocation. Its step has the
 * lengths that are planned, and the capacities in place of the others. NULL without memory. */
sw_task *sw_task_create(const sw_op *op);

/* The same for a recorded operation, of whose arrays only the capacities are known. */
sw_task *sw_task_create_recorded(const sw_op *op, const sw_placement *placement, size_t rank);

/* Order lock. The array's slot in a job that is being made, which gains it if it is new. */
uint32_t sw_job_slot_of(sw_job *job, sw_array *array);

/* Order lock. Refuses a task that no allowed worker has the memory for. */
sw_status sw_task_check_fit(sw_task *task);

#endif
