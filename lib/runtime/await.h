/* The part of a wait that deals with open batches. It runs a batch that was left for the caller, or polls one
 * that can stay open. Otherwise it seals the batch, and leaves the rest to the pending list. The caller holds
 * no lock. */
#ifndef SW_RUNTIME_AWAIT_H
#define SW_RUNTIME_AWAIT_H

#include "lib/runtime/objects.h"

/* Returns the sequence number up to which the queue's requests must still end. */
uint64_t sw_await_queue(sw_queue *queue);

/* Comes before a wait for the requests that an access to the array conflicts with. */
void sw_await_array(sw_array *array, uint8_t access);

/* These take an array's length, or some of its items, from the batch that writes it. They return false,
 * having done nothing that the caller need know of, wherever it is not that simple. */
bool sw_await_length(sw_array *array, size_t *length);
bool sw_await_items(sw_array *array, size_t first, size_t count, void *items);

/* A batch stays open for a moment after a wait has seen its last step end. This ends such batches: those of a
 * queue that has nothing else pending, or all for NULL. */
void sw_await_drained(sw_queue *queue);

#endif
