/* An asynchronous acquire is work on one array that occupies no worker: a prefetch, an MPI message, or what a
 * stream still has to do when an array is released. StarPU knows it as an acquire, and waits know it as a
 * task. */
#ifndef SW_RUNTIME_ASYNC_ACQUIRE_H
#define SW_RUNTIME_ASYNC_ACQUIRE_H

#include "lib/runtime/pending.h"

/* The start of any acquire of the array, for a block from malloc(). */
sw_acquire sw_acquire_of(sw_array *array, uint8_t access, unsigned node);

/* Order lock. Calls `callback`, on any thread and perhaps at once, when earlier work on the array has ended
 * and its items are on the node. With `after_events`, that is also after the events that the queue waits for.
 */
void sw_async_acquire(sw_acquire *acquire, sw_queue *queue, bool after_events,
                      void (*callback)(sw_acquire *));

/* Order lock. The part of that which waits see, for a handle that is acquired already. */
void sw_async_add(sw_acquire *acquire, sw_queue *queue, bool after_events);

/* Releases the handle, and frees the acquire. The queue's next wait reports `failure`, unless that is NULL.
 */
void sw_async_release(sw_acquire *acquire, sw_failure *failure);

/* Does that once the work now in a stream of `device` has ended, and returns without waiting if it can. */
void sw_async_release_after(sw_acquire *acquire, int device, sw_stream stream);

#endif
