/* Which task a step joins. All of these need the order lock. */
#ifndef SW_RUNTIME_BATCHING_H
#define SW_RUNTIME_BATCHING_H

#include "lib/runtime/open_batch.h"

/* Copies steps that fit a worker to the queue's open batch, or to a new one. False without memory. */
bool sw_batches_add(sw_queue *queue, const sw_steps *steps);

/* Makes them a task by itself, which is from sw_task_create(). For `handles`, which may be NULL, see
 * sw_task_dispatch_on(). */
void sw_batches_add_alone(sw_queue *queue, const sw_steps *steps, sw_task *task,
                          const starpu_data_handle_t *handles);

/* The queue is being destroyed, and has nothing pending. */
void sw_batches_forget(sw_queue *queue);

#endif
