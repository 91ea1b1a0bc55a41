/** @file
 * Events, which order and time work that shares no array. An event that was never recorded is complete.
 */
#ifndef STARWEAVE_EVENT_H
#define STARWEAVE_EVENT_H

#include <starweave/queue.h>

SW_BEGIN_DECLS

typedef struct sw_event sw_event;

/** Creates an event, which any runner's queues may use. */
SW_API sw_status sw_event_create(sw_event **event);

/** Destroys an event without waiting. Queues that wait for it still do. NULL is allowed. */
SW_API sw_status sw_event_destroy(sw_event *event);

/** Makes the event complete when everything submitted to `queue` so far has ended. Recording it again does
 * not change earlier waits. */
SW_API sw_status sw_event_record(sw_queue *queue, sw_event *event);

/** Holds back later operations of `queue` until the event's current recording completes. The caller does
 * not wait. Errors do not pass through an event, and a prefetch does not wait for one. */
SW_API sw_status sw_queue_wait_event(sw_queue *queue, sw_event *event);

/** Waits on the host, and gives back the wrapped memory that the work before the event used. Refused in the
 * same cases as sw_queue_wait(). */
SW_API sw_status sw_event_wait(sw_event *event);

/** Says whether the event is complete, without waiting. If so, it has done all that sw_event_wait() does. */
SW_API sw_status sw_event_query(sw_event *event, bool *complete);

/** Waits for two recorded events, and gives the time from the completion of one to that of the other. */
SW_API sw_status sw_event_elapsed(sw_event *start, sw_event *end, double *seconds);

SW_END_DECLS
#endif
