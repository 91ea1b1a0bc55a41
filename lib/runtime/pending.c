#include "lib/runtime/pending.h"

#include "codelets/base/clock.h"
#include "codelets/base/fp_environment.h"

static pthread_mutex_t order = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Thread_local unsigned order_depth;
static sw_fp_environment holders_environment; /* order lock */
static struct starpu_task_list opened;        /* sync tasks that may now be submitted */
sw_link sw_pending_requests = {&sw_pending_requests, &sw_pending_requests};
sw_link sw_pending_waiters = {&sw_pending_waiters, &sw_pending_waiters};
sw_link sw_pending_due = {&sw_pending_due, &sw_pending_due};
sw_pending_counts sw_pending_count;

void sw_order_lock(void)
{
    if (order_depth++ > 0)
        return;
    pthread_mutex_lock(&order);
    holders_environment = sw_fp_reset();
}

void sw_order_unlock(void)
{
    if (--order_depth > 0)
        return;
    sw_fp_restore(&holders_environment);
    pthread_mutex_unlock(&order);
}

void sw_pending_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sw_pending_unlock(void)
{
    SW_FOR_EACH (sw_waiter, next, &sw_pending_waiters, link)
        if (next->is_done(next->context))
            pthread_cond_signal(&next->wake);
    while (!starpu_task_list_empty(&opened)) {
        SW_DEFAULT_FP_ENVIRONMENT();
        struct starpu_task *sync_task = starpu_task_list_pop_front(&opened);
        pthread_mutex_unlock(&lock);
        sw_sync_task_submit(sync_task);
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
}

bool sw_pending_sleep_once(sw_waiter *waiter, const struct timespec *deadline)
{
    return (deadline ? pthread_cond_clockwait(&waiter->wake, &lock, CLOCK_MONOTONIC, deadline)
                     : pthread_cond_wait(&waiter->wake, &lock)) == 0;
}

void sw_marker_release(sw_marker *marker)
{
    if (marker && --marker->references == 0)
        free(marker);
}

static void count_uses(const sw_request *request, int change)
{
    for (uint32_t i = 0; i < request->array_count; i++) {
        sw_array *array = sw_array_of(request->arrays[i].contents);
        const bool writes = request->arrays[i].access & SW_VIEW_WRITE;
        atomic_uint *demand = &array->usage.pending[request->demand];
        atomic_store_explicit(demand, *demand + change, memory_order_relaxed);
        if (request->kind == SW_REQUEST_ACQUIRE) {
            if (request->demand != SW_DEMAND_EITHER)
                sw_transfer_cost_note_acquire(&array->usage, request->demand, request->arrays[i].access);
            array->runner->acquires += change;
            array->write_acquires += writes ? change : 0;
            sw_pending_count.acquires += change;
            sw_pending_count.releases += change < 0;
        } else {
            array->users += change;
            *(change > 0 ? &array->writes_submitted : &array->writes_ended) += writes;
        }
    }
    sw_pending_count.requests += change;
    if (request->queue)
        request->queue->runner->pending += change;
    if (request->kind == SW_REQUEST_TASK)
        atomic_store_explicit(&sw_pending_count.tasks, sw_pending_count.tasks + change, memory_order_relaxed);
}

/* What the library reads for itself takes no wrapped memory from the caller, who has no queue to wait on. */
static bool takes_wrapped(const sw_request *request, const sw_job_array *use)
{
    return sw_array_of(use->contents)->is_wrapped &&
           ((use->access & SW_VIEW_WRITE) || request->queue != request->queue->runner->housekeeping);
}

static void note_task(sw_request *request)
{
    sw_queue *queue = request->queue;
    for (const sw_job_array *use = request->arrays; use < request->arrays + request->array_count; use++) {
        sw_array *array = sw_array_of(use->contents);
        if (array->latest_queue != queue->id) {
            queue->follows_others |= array->latest_queue != 0;
            array->latest_queue = queue->id;
        }
        if (takes_wrapped(request, use)) {
            request->has_wrapped = true;
            array->wrapping.users++;
            array->wrapping.writers += (use->access & SW_VIEW_WRITE) != 0;
        }
    }
}

void sw_pending_add(sw_request *request)
{
    request->sequence = ++sw_pending_count.sequence;
    request->reports = sw_failures_reported;
    sw_list_append(&sw_pending_requests, &request->in_pending);
    if (request->kind == SW_REQUEST_ACQUIRE)
        sw_list_append(&sw_array_of(request->arrays->contents)->acquires,
                       &SW_CONTAINER(request, sw_acquire, request)->in_array);
    else
        sw_list_append(&request->queue->requests, &request->in_queue);
    if (request->kind == SW_REQUEST_TASK)
        note_task(request);
    count_uses(request, 1);
}

void sw_pending_make_due(sw_array *array, sw_queue *queue)
{
    if (!sw_list_is_empty(&array->wrapping.in_all_due))
        return;
    sw_list_append(&sw_pending_due, &array->wrapping.in_all_due);
    sw_list_append(&queue->due, &array->wrapping.in_queue_due);
}

void sw_pending_finish(sw_request *request)
{
    for (const sw_job_array *use = request->arrays; use < request->arrays + request->array_count; use++) {
        if (!takes_wrapped(request, use))
            continue;
        sw_array *array = sw_array_of(use->contents);
        array->wrapping.users--;
        array->wrapping.writers -= (use->access & SW_VIEW_WRITE) != 0;
        if (array->wrapping.writers == 0 && !array->wrapping.resident)
            sw_pending_make_due(array, request->queue);
    }
}

struct starpu_task *sw_pending_barrier_task(const sw_queue *queue)
{
    if (sw_list_is_empty(&queue->barriers))
        return NULL;
    sw_barrier *latest = SW_CONTAINER(queue->barriers.previous, sw_barrier, in_barriers);
    if (!latest->sync_task)
        latest->sync_task = starpu_task_create();
    return latest->sync_task;
}

/* Takes a request out, and queues the marker that it uncovers for completion. */
static void unlink_request(sw_request *request, sw_link *completing)
{
    count_uses(request, -1);
    sw_list_remove(&request->in_pending);
    if (request->kind == SW_REQUEST_ACQUIRE) {
        sw_list_remove(&SW_CONTAINER(request, sw_acquire, request)->in_array);
        return;
    }
    const sw_link *list = &request->queue->requests;
    const bool was_first = list->next == &request->in_queue;
    sw_list_remove(&request->in_queue);
    if (was_first && !sw_list_is_empty(list)) {
        sw_request *first = SW_CONTAINER(list->next, sw_request, in_queue);
        if (first->kind == SW_REQUEST_MARKER)
            sw_list_append(completing, &SW_CONTAINER(first, sw_marker, request)->in_work);
        else if (first->sync_task)
            starpu_task_list_push_back(&opened, first->sync_task);
    }
}

static void open_barriers(sw_queue *queue, sw_link *completing)
{
    while (!sw_list_is_empty(&queue->barriers) &&
           !SW_CONTAINER(queue->barriers.next, sw_barrier, in_barriers)->marker) {
        sw_barrier *barrier = SW_CONTAINER(sw_list_take_first(&queue->barriers), sw_barrier, in_barriers);
        unlink_request(&barrier->request, completing);
        if (barrier->sync_task)
            starpu_task_list_push_back(&opened, barrier->sync_task);
        free(barrier);
    }
}

static void complete_marker(sw_marker *marker, sw_link *completing)
{
    marker->time = sw_clock_nanoseconds();
    marker->complete = true;
    unlink_request(&marker->request, completing);
    while (!sw_list_is_empty(&marker->barriers)) {
        sw_barrier *barrier = SW_CONTAINER(sw_list_take_first(&marker->barriers), sw_barrier, in_marker);
        barrier->marker = NULL;
        open_barriers(barrier->request.queue, completing);
    }
    sw_marker_release(marker);
}

void sw_pending_remove(sw_request *request)
{
    sw_link completing;
    sw_list_init(&completing);
    if (request->kind == SW_REQUEST_MARKER)
        complete_marker(SW_CONTAINER(request, sw_marker, request), &completing);
    else
        unlink_request(request, &completing);
    while (!sw_list_is_empty(&completing))
        complete_marker(SW_CONTAINER(sw_list_take_first(&completing), sw_marker, in_work), &completing);
}
