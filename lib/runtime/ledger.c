#include "lib/runtime/ledger.h"

#include "codelets/core/clock.h"

#include <time.h>

/* Each pending task holds about 3 KiB. */
enum {
    MOST_PENDING = 16384
};

typedef struct waiter {
    sw_link link;
    sw_condition *is_done;
    const void *context;
    pthread_cond_t wake;
} waiter;

static pthread_mutex_t order = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Thread_local unsigned order_depth;
static sw_link entries = {&entries, &entries};
static sw_link waiters = {&waiters, &waiters};
static struct starpu_task_list opened; /* empty tasks that others depend on, and that may now go */
static uint64_t sequence;
static atomic_size_t tasks;
static atomic_size_t throttle_at = MOST_PENDING;
sw_link sw_ledger_holds = {&sw_ledger_holds, &sw_ledger_holds};

void sw_order_lock(void)
{
    if (order_depth++ == 0)
        pthread_mutex_lock(&order);
}

void sw_order_unlock(void)
{
    if (--order_depth == 0)
        pthread_mutex_unlock(&order);
}

void sw_ledger_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sw_ledger_unlock(void)
{
    for (sw_link *link = waiters.next; link != &waiters; link = link->next) {
        waiter *next = SW_CONTAINER(link, waiter, link);
        if (next->is_done(next->context))
            pthread_cond_signal(&next->wake);
    }
    while (!starpu_task_list_empty(&opened)) {
        struct starpu_task *opening = starpu_task_list_pop_front(&opened);
        pthread_mutex_unlock(&lock);
        const int refused = starpu_task_submit(opening);
        STARPU_ASSERT(!refused); // a task without a codelet needs no worker
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
}

uint64_t sw_ledger_sequence(void)
{
    return sequence;
}

void sw_marker_release(sw_marker *marker)
{
    if (marker && --marker->references == 0)
        free(marker);
}

void sw_queue_note_failure(sw_queue *queue, sw_failure *failure, sw_position at)
{
    const sw_position first = queue->failed_at;
    if (queue->failure &&
        (first.sequence == at.sequence ? first.rank <= at.rank : first.sequence < at.sequence))
        return;
    sw_failure_release(queue->failure);
    queue->failure = sw_failure_retain(failure);
    queue->failed_at = at;
}

static void count_uses(const sw_entry *entry, int change)
{
    for (uint32_t i = 0; i < entry->array_count; i++) {
        sw_array *array = sw_array_of(entry->arrays[i].contents);
        const bool writes = entry->arrays[i].access & SW_VIEW_WRITE;
        atomic_uint *demand = &array->affinity.pending[entry->demand];
        atomic_store_explicit(demand, *demand + change, memory_order_relaxed);
        if (entry->kind == SW_ENTRY_HOLD) {
            const bool on_host = SW_CONTAINER(entry, sw_hold, entry)->node == STARPU_MAIN_RAM;
            sw_affinity_note_acquire(&array->affinity, on_host ? SW_SIDE_CPU : SW_SIDE_CUDA,
                                     entry->arrays[i].access);
            array->holds += change;
            array->runner->holds += change;
            array->write_holds += writes ? change : 0;
        } else {
            array->users += change;
            *(change > 0 ? &array->writes_submitted : &array->writes_ended) += writes;
        }
    }
    if (entry->queue)
        entry->queue->runner->pending += change;
    if (entry->kind == SW_ENTRY_TASK)
        atomic_store_explicit(&tasks, tasks + change, memory_order_relaxed);
}

void sw_ledger_add(sw_entry *entry)
{
    entry->sequence = ++sequence;
    sw_list_append(&entries, &entry->in_ledger);
    if (entry->queue)
        sw_list_append(&entry->queue->entries, &entry->in_queue);
    count_uses(entry, 1);
}

/* Takes an entry out, and queues the marker that it uncovers for completion. */
static void unlink_entry(sw_entry *entry, sw_link *completing)
{
    count_uses(entry, -1);
    sw_list_remove(&entry->in_ledger);
    if (!entry->queue)
        return;
    const sw_link *list = &entry->queue->entries;
    const bool was_first = list->next == &entry->in_queue;
    sw_list_remove(&entry->in_queue);
    if (was_first && !sw_list_is_empty(list)) {
        sw_entry *first = SW_CONTAINER(list->next, sw_entry, in_queue);
        if (first->kind == SW_ENTRY_MARKER)
            sw_list_append(completing, &SW_CONTAINER(first, sw_marker, entry)->in_work);
        else if (first->turn)
            starpu_task_list_push_back(&opened, first->turn);
    }
}

static void complete_marker(sw_marker *marker, sw_link *completing)
{
    marker->time = (double)sw_clock_nanoseconds() * 1e-9;
    marker->complete = true;
    unlink_entry(&marker->entry, completing);
    for (sw_link *link = marker->gates.next; link != &marker->gates;) {
        sw_gate *gate = SW_CONTAINER(link, sw_gate, in_marker);
        link = link->next;
        sw_list_remove(&gate->in_gates);
        unlink_entry(&gate->entry, completing);
        free(gate);
    }
    if (marker->opening)
        starpu_task_list_push_back(&opened, marker->opening);
    sw_marker_release(marker);
}

void sw_ledger_remove(sw_entry *entry)
{
    sw_link completing;
    sw_list_init(&completing);
    if (entry->kind == SW_ENTRY_MARKER)
        complete_marker(SW_CONTAINER(entry, sw_marker, entry), &completing);
    else
        unlink_entry(entry, &completing);
    while (!sw_list_is_empty(&completing)) {
        sw_marker *marker = SW_CONTAINER(completing.next, sw_marker, in_work);
        sw_list_remove(&marker->in_work);
        complete_marker(marker, &completing);
    }
    if (tasks == 0)
        atomic_store_explicit(&throttle_at, MOST_PENDING, memory_order_relaxed);
}

static void clear_blocked(void)
{
    for (sw_link *link = entries.next; link != &entries; link = link->next) {
        sw_entry *entry = SW_CONTAINER(link, sw_entry, in_ledger);
        entry->blocked = false;
        if (entry->queue)
            entry->queue->blocked = entry->queue->gate_blocked = entry->queue->runner->blocked = false;
        for (uint32_t i = 0; i < entry->array_count; i++) {
            sw_array *array = sw_array_of(entry->arrays[i].contents);
            array->blocked = 0;
            array->write_blocked = false;
        }
    }
}

static bool is_blocked_entry(const sw_entry *entry, bool by_any_thread)
{
    if (entry->kind == SW_ENTRY_MARKER)
        return entry->queue->blocked;
    if (entry->kind == SW_ENTRY_GATE)
        return SW_CONTAINER(entry, sw_gate, entry)->marker->entry.blocked;
    if (entry->kind == SW_ENTRY_HOLD
            ? by_any_thread || pthread_equal(SW_CONTAINER(entry, sw_hold, entry)->thread, pthread_self())
            : entry->queue->gate_blocked || (entry->turn && entry->queue->blocked))
        return true;
    for (uint32_t i = 0; i < entry->array_count; i++) {
        const uint8_t before = sw_array_of(entry->arrays[i].contents)->blocked;
        if (before && ((before | entry->arrays[i].access) & SW_VIEW_WRITE))
            return true;
    }
    return false;
}

/* Marks what cannot end until a hold is released, and returns the number of such tasks. */
static size_t mark_blocked(bool by_any_thread)
{
    size_t count = 0;
    for (sw_link *link = entries.next; link != &entries; link = link->next) {
        sw_entry *entry = SW_CONTAINER(link, sw_entry, in_ledger);
        entry->blocked = is_blocked_entry(entry, by_any_thread);
        if (!entry->blocked)
            continue;
        count += entry->kind == SW_ENTRY_TASK;
        if (entry->queue) {
            entry->queue->blocked = entry->queue->runner->blocked = true;
            entry->queue->gate_blocked |= entry->kind == SW_ENTRY_GATE;
        }
        for (uint32_t i = 0; i < entry->array_count; i++) {
            sw_array *array = sw_array_of(entry->arrays[i].contents);
            array->blocked |= entry->arrays[i].access;
            array->write_blocked |= entry->kind == SW_ENTRY_TASK && (entry->arrays[i].access & SW_VIEW_WRITE);
        }
    }
    return count;
}

static bool inside_task(void)
{
    return starpu_worker_get_id() >= 0 || sw_team_is_member();
}

sw_status sw_ledger_may_wait(const char *function, sw_condition *is_blocked, const void *context)
{
    if (inside_task())
        return SW_FAIL(SW_ERROR_STATE, "%s: a task or callback cannot wait for other work", function);
    if (sw_list_is_empty(&sw_ledger_holds))
        return SW_OK;
    mark_blocked(false);
    const bool blocked = is_blocked(context);
    clear_blocked();
    if (blocked)
        return SW_FAIL(SW_ERROR_DEADLOCK,
                       "%s: this would wait for work that an array acquired by this thread holds back; "
                       "release the array first",
                       function);
    return SW_OK;
}

static void sleep_until(sw_condition *is_done, const void *context, const struct timespec *deadline)
{
    waiter self = {.is_done = is_done, .context = context, .wake = PTHREAD_COND_INITIALIZER};
    sw_list_append(&waiters, &self.link);
    while (!is_done(context))
        if (deadline ? pthread_cond_timedwait(&self.wake, &lock, deadline)
                     : pthread_cond_wait(&self.wake, &lock))
            break;
    sw_list_remove(&self.link);
    pthread_cond_destroy(&self.wake);
}

void sw_ledger_sleep(sw_condition *is_done, const void *context)
{
    sleep_until(is_done, context, NULL);
}

sw_status sw_ledger_wait(const char *function, sw_condition *is_done, sw_condition *is_blocked,
                         const void *context)
{
    if (is_done(context))
        return SW_OK;
    SW_TRY(sw_ledger_may_wait(function, is_blocked, context));
    sw_ledger_sleep(is_done, context);
    return SW_OK;
}

static bool has_drained(const void *level)
{
    return tasks <= *(const size_t *)level;
}

/* Tasks behind an acquire cannot drain, so they do not count. Other threads may add to them meanwhile,
 * which is why the count is taken again every second. */
void sw_ledger_throttle(void)
{
    if (tasks < throttle_at || inside_task())
        return;
    pthread_mutex_lock(&lock);
    for (bool drained = false; !drained;) {
        size_t blocked = 0;
        if (!sw_list_is_empty(&sw_ledger_holds)) {
            blocked = mark_blocked(true);
            clear_blocked();
        }
        throttle_at = 2 * blocked + MOST_PENDING;
        const size_t level = blocked + MOST_PENDING / 2;
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        sleep_until(has_drained, &level, &deadline);
        drained = has_drained(&level);
    }
    pthread_mutex_unlock(&lock);
}
