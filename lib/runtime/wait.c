#include "lib/runtime/wait.h"

#include "codelets/base/clock.h"
#include "lib/base/closed.h"

enum {
    MOST_PENDING = 16384, /* each task holds about 3 KiB */
    SHORT_LEDGER = 64,
    NANOSECONDS_PER_ENTRY = 200,
    SECOND = 1000000000
};

static _Thread_local struct {
    uint64_t id;
    size_t holds; /* too many, if other threads have released some */
} this_thread;

static atomic_size_t throttle_at = MOST_PENDING;

uint64_t sw_thread_id(void)
{
    static _Atomic uint64_t latest;
    if (!this_thread.id)
        this_thread.id = ++latest;
    return this_thread.id;
}

void sw_thread_count_holds(int change)
{
    this_thread.holds += change;
}

sw_status sw_thread_may_wait(const char *function)
{
    return sw_thread_is_in_task()
               ? SW_FAIL(SW_ERROR_STATE, "%s: a task or callback cannot wait for other work", function)
               : SW_OK;
}

static bool has_holds(void)
{
    return this_thread.holds > 0 && sw_ledger_count.holds > 0;
}

static void clear_blocked(void)
{
    for (sw_link *link = sw_ledger_entries.next; link != &sw_ledger_entries; link = link->next) {
        sw_entry *entry = SW_CONTAINER(link, sw_entry, in_ledger);
        entry->blocked = false;
        if (entry->queue) {
            entry->queue->blocked_from = 0;
            entry->queue->gate_blocked = entry->queue->runner->blocked = false;
        }
        for (uint32_t i = 0; i < entry->array_count; i++) {
            sw_array *array = sw_array_of(entry->arrays[i].contents);
            array->blocked = 0;
            array->write_blocked_from = 0;
        }
    }
}

/* Whether that thread can release nothing until the calling one does. */
static bool is_stuck(uint64_t thread)
{
    for (const sw_link *link = sw_ledger_waiters.next; link != &sw_ledger_waiters; link = link->next)
        if (SW_CONTAINER(link, const sw_waiter, link)->thread == thread &&
            SW_CONTAINER(link, const sw_waiter, link)->blocked)
            return true;
    return thread == sw_thread_id();
}

static bool is_blocked_entry(const sw_entry *entry, bool by_any_thread)
{
    if (entry->kind == SW_ENTRY_MARKER)
        return entry->queue->blocked_from;
    if (entry->kind == SW_ENTRY_GATE) {
        const sw_marker *marker = SW_CONTAINER(entry, sw_gate, entry)->marker;
        return marker && marker->entry.blocked;
    }
    // A deferred task starts for one who waits for it, but not for one who only submits.
    if (entry->kind == SW_ENTRY_HOLD
            ? by_any_thread || is_stuck(SW_CONTAINER(entry, sw_hold, entry)->thread)
            : entry->queue->gate_blocked ||
                  ((entry->turn || (entry->deferred && by_any_thread)) && entry->queue->blocked_from))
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
    for (sw_link *link = sw_ledger_entries.next; link != &sw_ledger_entries; link = link->next) {
        sw_entry *entry = SW_CONTAINER(link, sw_entry, in_ledger);
        entry->blocked = is_blocked_entry(entry, by_any_thread);
        if (!entry->blocked)
            continue;
        const bool is_task = entry->kind == SW_ENTRY_TASK;
        count += is_task;
        if (entry->queue && !entry->queue->blocked_from)
            entry->queue->blocked_from = entry->sequence;
        if (entry->queue) {
            entry->queue->runner->blocked = true;
            entry->queue->gate_blocked |= entry->kind == SW_ENTRY_GATE;
        }
        for (uint32_t i = 0; i < entry->array_count; i++) {
            sw_array *array = sw_array_of(entry->arrays[i].contents);
            array->blocked |= entry->arrays[i].access;
            if (is_task && (entry->arrays[i].access & SW_VIEW_WRITE) && !array->write_blocked_from)
                array->write_blocked_from = entry->sequence;
        }
    }
    return count;
}

/* Returns whether the marks have shown one more thread with acquires to be stuck. */
static bool mark_waiters(void)
{
    bool more = false;
    for (sw_link *link = sw_ledger_waiters.next; link != &sw_ledger_waiters; link = link->next) {
        sw_waiter *waiter = SW_CONTAINER(link, sw_waiter, link);
        if (!waiter->blocked && waiter->has_holds && waiter->is_blocked &&
            waiter->is_blocked(waiter->context))
            more = waiter->blocked = true;
    }
    return more;
}

sw_status sw_refuse_deadlock(const char *function)
{
    return SW_FAIL(SW_ERROR_DEADLOCK,
                   "%s: this would wait for work that an array acquired by this thread holds back; "
                   "release the array first",
                   function);
}

sw_status sw_ledger_may_wait(const char *function, sw_condition *is_blocked, const void *context)
{
    SW_TRY(sw_thread_may_wait(function));
    if (!has_holds())
        return SW_OK;
    bool blocked = false;
    int passes = 0;
    for (bool more = true; more && !blocked; passes++) {
        mark_blocked(false);
        blocked = is_blocked(context);
        more = mark_waiters();
        clear_blocked();
    }
    for (sw_link *link = sw_ledger_waiters.next; link != &sw_ledger_waiters; link = link->next)
        SW_CONTAINER(link, sw_waiter, link)->blocked = false;
    if (blocked && passes > 1)
        return SW_FAIL(SW_ERROR_DEADLOCK,
                       "%s: this would wait behind the acquire of another thread, which waits behind one of "
                       "this thread's; release the array first",
                       function);
    return blocked ? sw_refuse_deadlock(function) : SW_OK;
}

void sw_ledger_enlist(sw_waiter *waiter)
{
    waiter->thread = sw_thread_id();
    waiter->has_holds = has_holds();
    waiter->blocked = false;
    waiter->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    sw_list_append(&sw_ledger_waiters, &waiter->link);
}

static bool await_until(sw_waiter *waiter, const struct timespec *deadline)
{
    while (!waiter->is_done(waiter->context) && sw_ledger_sleep_once(waiter, deadline))
        continue;
    sw_list_remove(&waiter->link);
    pthread_cond_destroy(&waiter->wake);
    return waiter->is_done(waiter->context);
}

void sw_ledger_await(sw_waiter *waiter)
{
    await_until(waiter, NULL);
}

static bool sleep_for(int64_t nanoseconds, sw_condition *is_done, const void *context)
{
    sw_waiter self = {.is_done = is_done, .context = context};
    const int64_t end = sw_clock_nanoseconds() + nanoseconds;
    sw_ledger_enlist(&self);
    return await_until(&self, &(struct timespec){end / SECOND, end % SECOND});
}

bool sw_ledger_wait_briefly(sw_condition *is_done, const void *context)
{
    if (!has_holds() || sw_ledger_count.entries < SHORT_LEDGER || sw_thread_is_in_task())
        return is_done(context);
    return sleep_for((int64_t)sw_ledger_count.entries * NANOSECONDS_PER_ENTRY, is_done, context);
}

static void sleep_until(sw_condition *is_done, sw_condition *is_blocked, const void *context)
{
    sw_waiter self = {.is_done = is_done, .is_blocked = is_blocked, .context = context};
    sw_ledger_enlist(&self);
    sw_ledger_await(&self);
}

void sw_ledger_sleep(sw_condition *is_done, const void *context)
{
    sleep_until(is_done, NULL, context);
}

sw_status sw_ledger_wait(const char *function, sw_condition *is_done, sw_condition *is_blocked,
                         const void *context)
{
    if (sw_ledger_wait_briefly(is_done, context))
        return SW_OK;
    SW_TRY(sw_ledger_may_wait(function, is_blocked, context));
    sleep_until(is_done, is_blocked, context);
    return SW_OK;
}

bool sw_ledger_holder_waits(void)
{
    for (const sw_link *link = sw_ledger_waiters.next; link != &sw_ledger_waiters; link = link->next)
        if (SW_CONTAINER(link, const sw_waiter, link)->has_holds)
            return true;
    return false;
}

static bool has_drained(const void *level)
{
    return sw_ledger_count.tasks <= *(const size_t *)level;
}

void sw_ledger_pause(size_t tasks, int64_t nanoseconds)
{
    sw_ledger_lock();
    if (!sw_thread_is_in_task())
        sleep_for(nanoseconds, has_drained, &tasks);
    sw_ledger_unlock();
}

/* Tasks behind an acquire cannot drain, so they do not count. Other threads may add to them meanwhile,
 * which is why the count is taken again every second. */
void sw_ledger_throttle(void)
{
    const size_t tasks = sw_ledger_count.tasks;
    if (tasks < MOST_PENDING / 2 && throttle_at != MOST_PENDING)
        throttle_at = MOST_PENDING;
    if (tasks < throttle_at || sw_thread_is_in_task())
        return;
    sw_ledger_lock();
    for (bool drained = false; !drained;) {
        size_t blocked = 0;
        if (sw_ledger_count.holds > 0) {
            blocked = mark_blocked(true);
            clear_blocked();
        }
        throttle_at = 2 * blocked + MOST_PENDING;
        drained = sleep_for(SECOND, has_drained, &(size_t){blocked + MOST_PENDING / 2});
    }
    sw_ledger_unlock();
}
