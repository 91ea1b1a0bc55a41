/* Creating, waiting for and destroying queues. */
#ifndef SW_RUNTIME_QUEUE_H
#define SW_RUNTIME_QUEUE_H

#include "lib/runtime/objects.h"

/* What a submission returns: for a synchronous queue the result of a wait, unless that wait is refused. */
sw_status sw_queue_after_submission(sw_queue *queue);

/* With true, this thread's submissions are parts of one call, and give only refusals. That call waits at its
 * end. */
void sw_queue_wait_later(bool is_later) SW_PRIVATE(queue_wait_later);

/* Order lock. Parts the queue's work so far from what follows, which has this sequence number or later ones.
 */
uint64_t sw_queue_next_sequence(sw_queue *queue);

/* Waits for all of the queue's work, but leaves the failures before that number to a later wait. */
sw_status sw_queue_wait_from(const char *function, sw_queue *queue, uint64_t first);

#endif
