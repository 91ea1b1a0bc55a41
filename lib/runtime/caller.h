/* Running a batch on the thread that waits for it, with that thread's own OpenMP threads as the team.
 *
 * A program that waits right after it submits gains nothing from a worker. And if it has parallel loops of
 * its own, its threads and the worker's would spin on each other's cores. So the batch of such a queue is
 * held for the next wait, and the workers stay paused. If no wait comes, a timer dispatches it.
 *
 * A program that does nothing between its waits stays with the workers, if they leave it a core: their
 * threads keep polling from one wait to the next. */
#ifndef SW_RUNTIME_CALLER_H
#define SW_RUNTIME_CALLER_H

#include "codelets/base/clock.h"
#include "lib/runtime/task.h"

/* These need the order lock. */

static inline bool sw_caller_is_watching(const sw_queue *queue)
{
    return queue->rhythm.first_submitted == 0 && !queue->placement.allowed[SW_SIDE_GPU];
}

/* These come before and after a submission, if that is so. */
void sw_caller_note_gap(sw_queue *queue);
void sw_caller_note_submission(sw_queue *queue);

/* This needs no lock. A wait has ended that did not need its batch to. */
static inline void sw_caller_note_answer(sw_queue *queue)
{
    if (!queue->placement.allowed[SW_SIDE_GPU])
        atomic_store_explicit(&queue->rhythm.wait_ended, sw_clock_nanoseconds(), memory_order_relaxed);
}

/* Somebody is about to wait for the queue's work. `task` is its open batch, or NULL. */
void sw_caller_note_wait(sw_queue *queue, const sw_task *task);

/* Leaves a new, held task for the next wait, if its queue's rhythm calls for that. */
bool sw_caller_adopt(sw_task *task);

static inline bool sw_caller_has(const sw_task *task)
{
    return task->is_for_caller && task->is_held;
}

/* Takes such a task and its arrays for this thread, if it can. sw_caller_run() must follow, with no lock. */
bool sw_caller_take(sw_task *task);
void sw_caller_run(sw_task *task);

/* When the engine starts, with the hardware threads that no other rank shares; and once it has nothing
 * pending. */
void sw_caller_setup(int processors);
void sw_caller_stop(void);

#endif
