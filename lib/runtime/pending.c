#include "lib/runtime/pending.h"

#include "codelets/base/clock.h"
#include "codelets/base/fp_environment.h"

static pthread_mutex_t order = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static _Thread_local unsigned order_depth;
static sw_fp_environment holders_environment; /* order lock */
static struct starpu_task_list opened;        /* empty tasks that others depend on, and that may now go */
static uint64_t sequence;
sw_link sw_ledger_entries = {&sw_ledger_entries, &sw_ledger_entries};
sw_link sw_ledger_waiters = {&sw_ledger_waiters, &sw_ledger_waiters};
sw_link sw_ledger_due = {&sw_ledger_due, &sw_ledger_due};
sw_ledger_counts sw_ledger_count;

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

void sw_ledger_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sw_ledger_unlock(void)
{
    for (sw_link *link = sw_ledger_waiters.next; link != &sw_ledger_waiters; link = link->next) {
        sw_waiter *next = SW_CONTAINER(link, sw_waiter, link);
        if (next->is_done(next->context))
            pthread_cond_signal(&next->wake);
    }
    while (!starpu_task_list_empty(&opened)) {
        SW_DEFAULT_FP_ENVIRONMENT();
        struct starpu_task *opening = starpu_task_list_pop_front(&opened);
        pthread_mutex_unlock(&lock);
        const int refused = starpu_task_submit(opening);
        STARPU_ASSERT(!refused); // a task without a codelet needs no worker
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
}

bool sw_ledger_sleep_once(sw_waiter *waiter, const struct timespec *deadline)
{
    return (deadline ? pthread_cond_clockwait(&waiter->wake, &lock, CLOCK_MONOTONIC, deadline)
                     : pthread_cond_wait(&waiter->wake, &lock)) == 0;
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
            array->runner->holds += change;
            array->write_holds += writes ? change : 0;
            sw_ledger_count.holds += change;
            sw_ledger_count.releases += change < 0;
        } else {
            array->users += change;
            *(change > 0 ? &array->writes_submitted : &array->writes_ended) += writes;
        }
    }
    sw_ledger_count.entries += change;
    if (entry->queue)
        entry->queue->runner->pending += change;
    if (entry->kind == SW_ENTRY_TASK)
        atomic_store_explicit(&sw_ledger_count.tasks, sw_ledger_count.tasks + change, memory_order_relaxed);
}

/* What the library reads for itself takes no wrapped memory from the caller, who has no queue to wait on. */
static bool takes_wrapped(const sw_entry *entry, const sw_job_array *use)
{
    return sw_array_of(use->contents)->is_wrapped &&
           ((use->access & SW_VIEW_WRITE) || entry->queue != entry->queue->runner->housekeeping);
}

static void note_task(sw_entry *entry)
{
    sw_queue *queue = entry->queue;
    for (const sw_job_array *use = entry->arrays; use < entry->arrays + entry->array_count; use++) {
        sw_array *array = sw_array_of(use->contents);
        if (array->latest_queue != queue->id) {
            queue->follows_others |= array->latest_queue != 0;
            array->latest_queue = queue->id;
        }
        if (takes_wrapped(entry, use)) {
            entry->has_wrapped = true;
            array->wrapping.users++;
            array->wrapping.writers += (use->access & SW_VIEW_WRITE) != 0;
        }
    }
}

void sw_ledger_add(sw_entry *entry)
{
    entry->sequence = ++sequence;
    sw_list_append(&sw_ledger_entries, &entry->in_ledger);
    if (entry->queue)
        sw_list_append(&entry->queue->entries, &entry->in_queue);
    count_uses(entry, 1);
    if (entry->kind == SW_ENTRY_TASK)
        note_task(entry);
    else if (entry->kind == SW_ENTRY_HOLD)
        sw_list_append(&sw_array_of(entry->arrays->contents)->holds,
                       &SW_CONTAINER(entry, sw_hold, entry)->in_array);
}

void sw_ledger_make_due(sw_array *array, sw_queue *queue)
{
    if (!sw_list_is_empty(&array->wrapping.in_all_due))
        return;
    sw_list_append(&sw_ledger_due, &array->wrapping.in_all_due);
    sw_list_append(&queue->due, &array->wrapping.in_queue_due);
}

void sw_ledger_finish(sw_entry *entry)
{
    for (const sw_job_array *use = entry->arrays; use < entry->arrays + entry->array_count; use++) {
        if (!takes_wrapped(entry, use))
            continue;
        sw_array *array = sw_array_of(use->contents);
        array->wrapping.users--;
        array->wrapping.writers -= (use->access & SW_VIEW_WRITE) != 0;
        if (array->wrapping.writers == 0 && !array->wrapping.resident)
            sw_ledger_make_due(array, entry->queue);
    }
}

struct starpu_task *sw_ledger_opening(const sw_queue *queue)
{
    if (sw_list_is_empty(&queue->gates))
        return NULL;
    sw_gate *latest = SW_CONTAINER(queue->gates.previous, sw_gate, in_gates);
    if (!latest->opening)
        latest->opening = starpu_task_create();
    return latest->opening;
}

/* Takes an entry out, and queues the marker that it uncovers for completion. */
static void unlink_entry(sw_entry *entry, sw_link *completing)
{
    count_uses(entry, -1);
    sw_list_remove(&entry->in_ledger);
    if (entry->kind == SW_ENTRY_HOLD) {
        sw_list_remove(&SW_CONTAINER(entry, sw_hold, entry)->in_array);
        return;
    }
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

static void open_gates(sw_queue *queue, sw_link *completing)
{
    while (!sw_list_is_empty(&queue->gates) && !SW_CONTAINER(queue->gates.next, sw_gate, in_gates)->marker) {
        sw_gate *gate = SW_CONTAINER(sw_list_take_first(&queue->gates), sw_gate, in_gates);
        unlink_entry(&gate->entry, completing);
        if (gate->opening)
            starpu_task_list_push_back(&opened, gate->opening);
        free(gate);
    }
}

static void complete_marker(sw_marker *marker, sw_link *completing)
{
    marker->time = sw_clock_nanoseconds();
    marker->complete = true;
    unlink_entry(&marker->entry, completing);
    while (!sw_list_is_empty(&marker->gates)) {
        sw_gate *gate = SW_CONTAINER(sw_list_take_first(&marker->gates), sw_gate, in_marker);
        gate->marker = NULL;
        open_gates(gate->entry.queue, completing);
    }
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
}
