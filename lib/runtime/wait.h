/* Waiting for pending requests, and refusing a wait that could never end. */
#ifndef SW_RUNTIME_WAIT_H
#define SW_RUNTIME_WAIT_H

#include "lib/runtime/pending.h"

/* The calling thread's number, which is not 0 and is never reused. */
uint64_t sw_thread_id(void);

/* The calling thread has made an acquire, or has released one of its own. */
void sw_thread_count_acquires(int change);

/* Refuses a wait from inside a task or callback. */
sw_status sw_thread_may_wait(const char *function);

/* Polls for a moment, or for longer where that takes no core from the workers. Returns whether it is done. */
bool sw_poll(sw_condition *is_done, const void *context);

/* Waits while too many steps that can run are pending. The caller holds no lock. */
void sw_pending_throttle(void);

/* Waits until at most so many steps are pending, or for so long. The caller holds no lock. */
void sw_pending_pause(size_t steps, int64_t nanoseconds);

/* The rest need the pending lock. */

/* Also refuses a wait that the calling thread's own acquires block, directly or through other threads that
 * wait. This looks through the whole pending list; see sw_waiter for `is_blocked`. */
sw_status sw_pending_may_wait(const char *function, sw_condition *is_blocked, const void *context);

/* Comes before that: waits for `is_done` a few times as long as looking would take, and returns it. So most
 * waits never look, and the others lose a bounded share of their time. */
bool sw_pending_wait_briefly(sw_condition *is_done, const void *context);

/* Lists a waiter whose first three fields are set. From then on other threads know what this one waits for.
 */
void sw_pending_enlist(sw_waiter *waiter);

/* Waits until it is done or the deadline, if any, has passed, and unlists it. Returns whether it is done. */
bool sw_pending_await(sw_waiter *waiter, const struct timespec *deadline);

/* Both of those. `is_blocked` is NULL for what no acquire can block. */
void sw_pending_sleep(sw_condition *is_done, sw_condition *is_blocked, const void *context);

/* A whole wait, with its refusals, unless it is done already. */
sw_status sw_pending_wait(const char *function, sw_condition *is_done, sw_condition *is_blocked,
                          const void *context);

/* The refusal itself. */
sw_status sw_refuse_deadlock(const char *function);

/* Whether a thread waits while it has an array acquired. */
bool sw_pending_holder_waits(void);

#endif
