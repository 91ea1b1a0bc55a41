#include "lib/runtime/pending.h"

#include "codelets/base/clock.h"
#include "codelets/base/fp_environment.h"

static pthread_mutex_t order = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Thread_local unsigned order_depth;
static sw_fp_environment holders_environment; /* order lock */
static void (*_Atomic left_work)(void);       /* for the order lock's holder */
static struct starpu_task_list opened;        /* sync tasks that may now be submitted */
static sw_link externals = {&externals, &externals};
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

bool sw_order_try_lock(void)
{
    if (order_depth == 0 && pthread_mutex_trylock(&order) != 0)
        return false;
    if (order_depth++ == 0)
        holders_environment = sw_fp_reset();
    return true;
}

void sw_order_unlock(void)
{
    while (--order_depth == 0) {
        sw_fp_restore(&holders_environment);
        pthread_mutex_unlock(&order);
        if (!left_work || !sw_order_try_lock())
            return;
        void (*work)(void) = atomic_exchange(&left_work, NULL);
        if (work)
            work();
    }
}

void sw_order_leave_work(void (*work)(void))
{
    left_work = work;
    if (sw_order_try_lock())
        sw_order_unlock();
}

void sw_pending_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sw_pending_unlock(void)
{
    SW_FOR_EACH (sw_waiter, next, &sw_pending_waiters, link)
        if (next->is_done(next->context)) {
            next->is_woken = true;
            pthread_cond_signal(&next->wake);
        }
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

static sw_external unite(sw_external one, sw_external other)
{
    const uint64_t oldest = sw_list_is_empty(&externals)
                                ? UINT64_MAX
                                : SW_CONTAINER(externals.next, sw_request, in_externals)->sequence;
    return sw_external_union(one, other, oldest, &sw_pending_count.sequence);
}

sw_external sw_pending_external(sw_external set, const sw_job_array *uses, uint32_t count)
{
    if (sw_list_is_empty(&externals))
        return (sw_external){0};
    set = unite(set, (sw_external){0});
    for (const sw_job_array *use = uses; use < uses + count; use++) {
        const sw_array *array = sw_array_of(use->contents);
        if (sw_array_has_writers(array))
            set = unite(set, array->of_writers);
        if ((use->access & SW_VIEW_WRITE) && sw_array_conflicts(array, use->access))
            set = unite(set, array->of_readers);
    }
    return set;
}

static void count_use(const sw_request *request, const sw_job_array *use, int change)
{
    sw_array *array = sw_array_of(use->contents);
    const bool writes = use->access & SW_VIEW_WRITE;
    atomic_uint *demand = &array->usage.pending[request->demand];
    atomic_store_explicit(demand, *demand + change, memory_order_relaxed);
    if (request->kind == SW_REQUEST_ACQUIRE) {
        if (request->demand != SW_DEMAND_EITHER)
            sw_transfer_cost_note_acquire(&array->usage, request->demand, use->access);
        array->runner->acquires += change;
        array->write_acquires += writes ? change : 0;
        sw_pending_count.acquires += change;
        sw_pending_count.releases += change < 0;
    } else {
        array->users += change;
        *(change > 0 ? &array->writes_submitted : &array->writes_ended) += writes;
    }
}

static void add_to(atomic_size_t *count, size_t more)
{
    atomic_store_explicit(count, *count + more, memory_order_relaxed);
}

static void count_request(const sw_request *request, int change)
{
    sw_pending_count.requests += change;
    if (request->queue)
        request->queue->runner->pending += change;
    if (request->kind == SW_REQUEST_TASK) {
        add_to(&sw_pending_count.tasks, (size_t)change);
        add_to(&sw_pending_count.steps, (size_t)change * (1 + request->more_steps));
    }
}

void sw_pending_weigh(sw_request *request, uint32_t steps)
{
    request->more_steps = steps - 1;
    add_to(&sw_pending_count.steps, request->more_steps);
}

/* What the library reads for itself takes no wrapped memory from the caller, who has no queue to wait on. */
static bool takes_wrapped(const sw_request *request, const sw_job_array *use)
{
    return sw_array_of(use->contents)->is_wrapped &&
           ((use->access & SW_VIEW_WRITE) || request->queue != request->queue->runner->housekeeping);
}

static void note_task_use(sw_request *request, const sw_job_array *use)
{
    sw_queue *queue = request->queue;
    sw_array *array = sw_array_of(use->contents);
    if (array->latest_queue != queue->id) {
        queue->follows_others |= array->latest_queue != 0;
        // A destroyed view counts against the queue that used it, though the library reads it last.
        if (queue != queue->runner->housekeeping || (use->access & SW_VIEW_WRITE) || array->latest_queue == 0)
            array->latest_queue = queue->id;
    }
    if (takes_wrapped(request, use)) {
        request->has_wrapped = true;
        array->wrapping.users++;
        array->wrapping.writers += (use->access & SW_VIEW_WRITE) != 0;
    }
}

static void add_use(sw_request *request, const sw_job_array *use)
{
    sw_array *array = sw_array_of(use->contents);
    if (use->access & SW_VIEW_WRITE) {
        array->of_writers = request->external;
        array->of_readers = (sw_external){0};
    } else {
        array->of_readers = sw_array_conflicts(array, SW_VIEW_WRITE)
                                ? unite(array->of_readers, request->external)
                                : request->external;
    }
    if (request->kind == SW_REQUEST_TASK)
        note_task_use(request, use);
    count_use(request, use, 1);
}

void sw_pending_add_use(sw_request *request)
{
    add_use(request, &request->arrays[request->array_count++]);
}

void sw_pending_add_write(sw_request *request, sw_job_array *use)
{
    sw_array *array = sw_array_of(use->contents);
    count_use(request, use, -1);
    array->wrapping.users -= takes_wrapped(request, use);
    use->access |= SW_VIEW_WRITE;
    add_use(request, use);
}

/* The caller's own acquire has no queue. */
static sw_external external_of(const sw_queue *queue)
{
    return queue ? queue->external : (sw_external){0};
}

void sw_pending_add(sw_request *request)
{
    if (!request->is_batch) {
        request->is_external = request->kind != SW_REQUEST_MARKER;
        request->external =
            sw_pending_external(external_of(request->queue), request->arrays, request->array_count);
    }
    request->sequence = ++sw_pending_count.sequence;
    request->reports = sw_failures_reported;
    if (request->is_external) {
        request->external = (sw_external){request->sequence, request->external.id};
        sw_list_append(&externals, &request->in_externals);
    }
    sw_list_append(&sw_pending_requests, &request->in_pending);
    if (request->kind != SW_REQUEST_ACQUIRE)
        sw_list_append(&request->queue->requests, &request->in_queue);
    if (request->kind == SW_REQUEST_BARRIER)
        request->queue->external = request->external;
    for (uint32_t i = 0; i < request->array_count; i++)
        add_use(request, &request->arrays[i]);
    if (request->kind == SW_REQUEST_ACQUIRE)
        sw_list_append(&sw_array_of(request->arrays->contents)->acquires,
                       &SW_CONTAINER(request, sw_acquire, request)->in_array);
    count_request(request, 1);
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
    for (uint32_t i = 0; i < request->array_count; i++)
        count_use(request, &request->arrays[i], -1);
    count_request(request, -1);
    if (request->is_external)
        sw_list_remove(&request->in_externals);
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
        if (sw_list_is_empty(&queue->barriers))
            queue->external = (sw_external){0};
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
