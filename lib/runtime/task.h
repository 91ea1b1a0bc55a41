/* A task is a batch on its way through a queue. It is *held* at first: waits know of it, but StarPU does not,
 * so it can gain arrays. Once it has been dispatched, it can gain only steps. */
#ifndef SW_RUNTIME_TASK_H
#define SW_RUNTIME_TASK_H

#include "lib/runtime/callback.h"
#include "lib/runtime/lookahead.h"
#include "lib/runtime/steps.h"
#include "lib/runtime/wait.h"

/* The latest of a task's steps to use one of its arrays, or its scratch memory. They count from 1. */
typedef struct sw_last_use {
    uint32_t any;
    uint32_t write;
    uint32_t unused_for; /* steps before this task, if it has only inherited the array */
    bool recurs;         /* an earlier task of the queue has used it too */
} sw_last_use;

typedef struct sw_task {
    sw_job job;
    char after_job[SW_LINE];
    sw_request request;
    atomic_int references;
    atomic_bool is_held; /* it changes under the order lock */
    atomic_bool has_ended;
    atomic_bool is_placed;        /* its job's estimate is final */
    struct sw_task *successor;    /* pending lock; it is held until this one ends */
    struct sw_task *next_overdue; /* pending lock; see dispatch.c */
    sw_callback callback;
    sw_deferral deferral;
    /* See recall.h. */
    atomic_uint messages_passed;
    atomic_bool is_attempting;
    atomic_bool wants_recall;
    atomic_bool is_recalled;

    /* Order lock. */
    char after_shared[SW_LINE];
    bool is_callback;
    bool is_for_caller; /* see caller.h */
    bool takes_wrapped; /* memory that a wait gives back */
    uint32_t room;      /* for arrays */
    sw_last_use *uses;  /* one per array */
    sw_last_use scratch_use;
    uint32_t appended;         /* steps */
    atomic_uint message_count; /* among them; its worker reads it too */
    size_t step_bytes;
    sw_estimate total; /* of those steps */
    sw_batch_step **tail;
    char *free_space; /* in the latest block */
    size_t free_bytes;
    char *next_block; /* if that has too little */
    size_t next_bytes;
} sw_task;

static inline sw_task *sw_task_of(const sw_job *job)
{
    return SW_CONTAINER(job, sw_task, job);
}

static inline sw_array *sw_task_array(const sw_task *task, uint32_t slot)
{
    return sw_array_of(task->job.arrays[slot].contents);
}

static inline sw_task *sw_task_retain(sw_task *task)
{
    atomic_fetch_add_explicit(&task->references, 1, memory_order_relaxed);
    return task;
}

/* NULL is allowed. */
void sw_task_release(sw_task *task);

/* The rest need the order lock. */

/* An empty task with room for the steps and their arrays, and one reference. NULL without memory. */
sw_task *sw_task_create(const sw_steps *steps);

/* Makes it a held task of the queue, for steps like these. The pending list takes the reference. */
void sw_task_begin(sw_task *task, sw_queue *queue, const sw_steps *steps, sw_external external,
                   bool is_deferred);

/* These make room: for so many more arrays in a held task, and for steps of that size. False without memory.
 */
bool sw_task_reserve_arrays(sw_task *task, uint32_t more);
bool sw_task_reserve_steps(sw_task *task, size_t size);

/* Gives a held task an array, and returns its slot. */
uint32_t sw_task_add_array(sw_task *task, const sw_job_array *use);

/* Lets a held task write an array that it only reads so far. */
void sw_task_allow_writing(sw_task *task, uint32_t slot);

/* `slots` has the task's slot for each of the steps' arrays, or is NULL if they are the same. False if the
 * batch has been closed. */
bool sw_task_append(sw_task *task, const sw_steps *steps, const uint32_t *slots, bool follows_wait);

/* Whether the steps so far that an access to a slot must follow have all run. */
bool sw_task_is_done_with(const sw_task *task, uint32_t slot, uint8_t access);

/* Whether a task that uses the array now would be the first to need a large amount of memory for it. */
bool sw_array_is_unallocated(const sw_array *array);

#endif
