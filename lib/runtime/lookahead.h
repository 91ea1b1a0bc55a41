/* Bounding, in bytes, the work that runs ahead.
 *
 * The first write of a new array waits for nothing. So where each step makes a temporary array and destroys
 * it, all steps would take their memory at once. Such a write is deferred while the destroyed arrays that its
 * queue's earlier work still uses exceed an allowance. The caller is not made to wait. */
#ifndef SW_RUNTIME_LOOKAHEAD_H
#define SW_RUNTIME_LOOKAHEAD_H

#include "lib/runtime/objects.h"

typedef struct sw_deferral {
    sw_link link;
    struct starpu_task *sync_task;
    uint64_t until_freed;
} sw_deferral;

/* A created array is being destroyed, and pending work will keep its memory alive. */
void sw_lookahead_note_destroyed(sw_array *array);

/* One of an array's handles is gone. */
void sw_lookahead_note_freed(sw_array *array);

/* Order lock. Whether a task that will allocate an array should wait. The second makes it. */
bool sw_lookahead_is_exceeded(const sw_queue *queue);
void sw_lookahead_defer(sw_deferral *deferral, struct starpu_task *task, const sw_queue *queue);

/* Once nothing is pending. */
void sw_lookahead_stop(void);

#endif
