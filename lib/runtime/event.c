#include "codelets/base/fp_environment.h"
#include "lib/base/closed.h"
#include "lib/runtime/await.h"
#include "lib/runtime/open_batch.h"
#include "lib/runtime/wait.h"
#include "lib/runtime/wrapped.h"

#include <starweave/event.h>

struct sw_event {
    sw_marker *marker; /* its latest recording; pending lock */
};

sw_status sw_event_create(sw_event **event)
{
    SW_REQUIRE(event);
    *event = calloc(1, sizeof **event);
    return *event ? SW_OK : SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
}

sw_status sw_event_destroy(sw_event *event)
{
    if (!event)
        return SW_OK;
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    sw_pending_lock();
    sw_marker_release(event->marker);
    sw_pending_unlock();
    free(event);
    return SW_OK;
}

static sw_status refuse_recording(const char *function, const sw_queue *queue)
{
    if (queue->recording)
        return SW_FAIL(SW_ERROR_STATE, "%s: the queue is recording, and a graph cannot hold events",
                       function);
    return SW_OK;
}

sw_status sw_event_record(sw_queue *queue, sw_event *event)
{
    SW_REQUIRE(queue);
    SW_REQUIRE(event);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    SW_TRY(refuse_recording(__func__, queue));
    sw_marker *marker = malloc(sizeof *marker);
    if (!marker)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
    // The event has one reference, and the pending list the other.
    *marker = (sw_marker){.request = {.kind = SW_REQUEST_MARKER, .queue = queue}, .references = 2};
    sw_list_init(&marker->barriers);

    sw_await_drained(queue);
    sw_order_lock();
    sw_batches_end(queue);
    sw_pending_lock();
    sw_marker_release(event->marker);
    event->marker = marker;
    const bool idle = sw_list_is_empty(&queue->requests);
    sw_pending_add(&marker->request);
    if (idle)
        sw_pending_remove(&marker->request);
    sw_pending_unlock();
    sw_order_unlock();
    return SW_OK;
}

sw_status sw_queue_wait_event(sw_queue *queue, sw_event *event)
{
    SW_REQUIRE(queue);
    SW_REQUIRE(event);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    SW_TRY(refuse_recording(__func__, queue));
    sw_barrier *barrier = malloc(sizeof *barrier);
    if (!barrier)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);

    sw_order_lock();
    sw_batches_end(queue);
    sw_pending_lock();
    sw_marker *marker = event->marker;
    queue->follows_others |= marker != NULL;
    if (marker && !marker->complete) {
        *barrier = (sw_barrier){.request = {.kind = SW_REQUEST_BARRIER, .queue = queue}, .marker = marker};
        sw_list_append(&marker->barriers, &barrier->in_marker);
        sw_list_append(&queue->barriers, &barrier->in_barriers);
        sw_pending_add(&barrier->request);
    } else {
        free(barrier);
    }
    sw_pending_unlock();
    sw_order_unlock();
    return SW_OK;
}

static bool is_complete(const void *marker)
{
    return ((const sw_marker *)marker)->complete;
}

static bool is_blocked(const void *marker)
{
    return ((const sw_marker *)marker)->request.blocked;
}

/* `time` is set only if the event was recorded. */
static sw_status wait_for(const char *function, const sw_event *event, int64_t *time)
{
    SW_REQUIRE_OPEN_IN(function, SW_CALL_WAITS);
    sw_status status = SW_OK;
    sw_pending_lock();
    sw_marker *marker = event->marker;
    if (marker) {
        marker->references++;
        status = sw_pending_wait(function, is_complete, is_blocked, marker);
        if (status == SW_OK && !marker->handed_back)
            status = sw_wrapped_wait(function, NULL);
        marker->handed_back |= status == SW_OK;
        *time = marker->time;
        sw_marker_release(marker);
    }
    sw_pending_unlock();
    return status;
}

sw_status sw_event_wait(sw_event *event)
{
    SW_REQUIRE(event);
    int64_t time = 0;
    return wait_for(__func__, event, &time);
}

sw_status sw_event_query(sw_event *event, bool *complete)
{
    SW_REQUIRE(event);
    SW_REQUIRE(complete);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    sw_pending_lock();
    sw_marker *marker = event->marker;
    *complete = !marker || marker->handed_back;
    if (!*complete && marker->complete) {
        marker->references++;
        if (!marker->ticket) {
            sw_pending_unlock();
            const uint64_t ticket = sw_wrapped_hand_back(NULL);
            sw_pending_lock();
            marker->ticket = ticket;
        }
        *complete = marker->handed_back = sw_wrapped_has_arrived(&marker->ticket);
        sw_marker_release(marker);
    }
    sw_pending_unlock();
    return SW_OK;
}

sw_status sw_event_elapsed(sw_event *start, sw_event *end, double *seconds)
{
    SW_REQUIRE(start);
    SW_REQUIRE(end);
    SW_REQUIRE(seconds);
    int64_t from = -1;
    int64_t to = -1;
    SW_TRY(wait_for(__func__, start, &from));
    SW_TRY(wait_for(__func__, end, &to));
    if (from < 0 || to < 0)
        return SW_FAIL(SW_ERROR_STATE, "%s: the %s event was never recorded", __func__,
                       from < 0 ? "start" : "end");
    SW_DEFAULT_FP_ENVIRONMENT();
    *seconds = (double)(to - from) * 1e-9;
    return SW_OK;
}
