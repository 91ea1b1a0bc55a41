/* Giving wrapped memory back to the caller, as a wait does. See sw_wrapping. */
#ifndef SW_RUNTIME_WRAPPED_H
#define SW_RUNTIME_WRAPPED_H

#include "lib/runtime/objects.h"

/* The caller holds no lock. Starts to bring home the arrays that are due at a wait on `queue`, or on an event
 * if that is NULL, and gives a ticket for the two below. */
uint64_t sw_wrapped_hand_back(sw_queue *queue);

/* Pending lock. Whether they have arrived. It is an sw_condition on the ticket. */
bool sw_wrapped_has_arrived(const void *ticket);

/* Pending lock, which is released meanwhile. Hands back what is due, and waits for it. */
sw_status sw_wrapped_wait(const char *function, sw_queue *queue);

/* Pending lock. The array is being destroyed. */
void sw_wrapped_forget(sw_array *array);

#endif
