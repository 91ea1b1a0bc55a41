#include "lib/runtime/queue.h"

#include "lib/base/closed.h"
#include "lib/placement/engine.h"
#include "lib/runtime/await.h"
#include "lib/runtime/batching.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/wait.h"
#include "lib/runtime/wrapped.h"

sw_status sw_queue_create(sw_runner *runner, const sw_queue_options *options, sw_queue **queue)
{
    SW_REQUIRE(queue);
    *queue = NULL;
    SW_REQUIRE(runner);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    const sw_queue_options defaults = {0};
    if (!options)
        options = &defaults;
    SW_TRY(sw_check_reserved(__func__, options->reserved, sizeof options->reserved));
    int number[SW_SIDE_COUNT] = {runner->number[SW_SIDE_CPU], runner->number[SW_SIDE_GPU]};
    sw_placement placement;
    SW_TRY(sw_placement_choose(__func__, options->policy ? options->policy : runner->policy, options->device,
                               number, &placement));

    sw_queue *created = malloc(sizeof *created);
    if (!created)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
    // Schedulers with a fixed range of priorities index an array by them.
    const int lowest = starpu_sched_get_min_priority();
    const int highest = starpu_sched_get_max_priority();
    *created = (sw_queue){.runner = runner,
                          .placement = placement,
                          .priority = STARPU_MAX(lowest, STARPU_MIN(options->priority, highest)),
                          .synchronous = options->synchronous || sw_the_engine.synchronous};
    sw_name_copy(created->name, options->name);
    sw_list_init(&created->requests);
    sw_list_init(&created->barriers);
    sw_list_init(&created->due);
    static uint64_t latest_id;
    sw_order_lock();
    created->id = ++latest_id;
    sw_list_append(&runner->queues, &created->in_runner);
    sw_order_unlock();
    *queue = created;
    return SW_OK;
}

typedef struct scope {
    const sw_queue *queue;
    uint64_t last;
} scope;

static bool has_ended(const void *context)
{
    const scope *wanted = context;
    const sw_link *requests = &wanted->queue->requests;
    return sw_list_is_empty(requests) ||
           SW_CONTAINER(requests->next, sw_request, in_queue)->sequence > wanted->last;
}

static bool is_blocked(const void *context)
{
    const scope *wanted = context;
    return wanted->queue->blocked_from && wanted->queue->blocked_from <= wanted->last;
}

/* A synchronous queue asks after every submission, and the answer holds until something is released. */
static sw_status wait_for_requests(const char *function, sw_queue *queue, const scope *wanted)
{
    if (queue->refused_thread == sw_thread_id() && queue->refused_at == sw_pending_count.releases)
        return sw_refuse_deadlock(function);
    const sw_status status = sw_pending_wait(function, has_ended, is_blocked, wanted);
    if (status == SW_ERROR_DEADLOCK) {
        queue->refused_thread = sw_thread_id();
        queue->refused_at = sw_pending_count.releases;
    }
    return status;
}

/* `refused` tells a wait that did not happen from one that found a failure. */
static sw_status wait_for(const char *function, sw_queue *queue, uint64_t first, bool *refused)
{
    const scope wanted = {.queue = queue, .last = sw_await_queue(queue)};
    sw_pending_lock();
    sw_status status = wait_for_requests(function, queue, &wanted);
    if (status == SW_OK)
        status = sw_wrapped_wait(function, queue);
    *refused = status != SW_OK;
    sw_failure *failure = *refused ? NULL : sw_failures_take(&queue->failures, first, wanted.last);
    if (failure)
        status = sw_failure_report(failure);
    sw_failure_release(failure);
    sw_pending_unlock();
    sw_handles_trim();
    return status;
}

sw_status sw_queue_wait(sw_queue *queue)
{
    SW_REQUIRE(queue);
    SW_REQUIRE_OPEN(SW_CALL_WAITS);
    bool refused = false;
    return wait_for(__func__, queue, 0, &refused);
}

uint64_t sw_queue_next_sequence(sw_queue *queue)
{
    sw_batches_end(queue);
    sw_pending_lock();
    const uint64_t next = sw_pending_count.sequence + 1;
    sw_pending_unlock();
    return next;
}

sw_status sw_queue_wait_from(const char *function, sw_queue *queue, uint64_t first)
{
    bool refused = false;
    return wait_for(function, queue, first, &refused);
}

static _Thread_local bool waits_later;

void sw_queue_wait_later(bool is_later)
{
    waits_later = is_later;
}

sw_status sw_queue_after_submission(sw_queue *queue)
{
    bool refused = false;
    const sw_status status =
        queue->synchronous && !waits_later ? wait_for("sw_queue_wait", queue, 0, &refused) : SW_OK;
    return refused ? SW_OK : status;
}

sw_status sw_queue_destroy(sw_queue *queue)
{
    if (!queue)
        return SW_OK;
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    if (queue->recording)
        return SW_FAIL(SW_ERROR_STATE, "%s: the queue is recording; end or destroy the graph first",
                       __func__);
    // A callback of this queue may have submitted more to it.
    sw_status status = SW_OK;
    for (bool empty = false; !empty;) {
        sw_order_lock();
        sw_batches_end(queue);
        sw_order_unlock();
        bool refused = false;
        const sw_status waited = wait_for(__func__, queue, 0, &refused);
        if (refused)
            return waited;
        if (waited != SW_OK)
            status = waited;
        sw_pending_lock();
        empty =
            sw_list_is_empty(&queue->requests) && sw_list_is_empty(&queue->due) && !queue->failures.latest;
        sw_pending_unlock();
    }
    sw_order_lock();
    sw_batches_forget(queue);
    sw_list_remove(&queue->in_runner);
    sw_order_unlock();
    free(queue);
    return status;
}
