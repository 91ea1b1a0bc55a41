#include "lib/runtime/lookahead.h"

#include "codelets/base/clock.h"
#include "lib/base/threads.h"
#include "lib/runtime/memory_limits.h"
#include "lib/runtime/wait.h"

enum {
    ALLOWANCE = 256 << 20,
    /* Arrays outlive queues, so queues have their accounts here, and share them if there are many. */
    ACCOUNTS = 61,
    /* Nanoseconds. */
    TICK = 2000000,
    PATIENCE = 250000000
};

typedef struct account {
    _Atomic uint64_t destroyed; /* bytes, so far */
    _Atomic uint64_t freed;
    sw_link deferred;
} account;

static account accounts[ACCOUNTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_t submitter;
static bool started;
static size_t deferred_count;

void sw_lookahead_note_destroyed(sw_array *array)
{
    array->outliving_bytes = sw_array_bytes(array);
    accounts[array->latest_queue % ACCOUNTS].destroyed += sw_array_bytes(array);
}

/* StarPU holds the handle's lock here, so the tasks are left for another thread to start. */
void sw_lookahead_note_freed(sw_array *array)
{
    const size_t bytes = atomic_exchange(&array->outliving_bytes, 0);
    if (bytes == 0)
        return;
    pthread_mutex_lock(&lock);
    accounts[array->latest_queue % ACCOUNTS].freed += bytes;
    if (deferred_count > 0)
        pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

typedef struct progress {
    uint64_t ended;
    int64_t time;
} progress;

/* The destroyed arrays may be waiting for a message or an acquire, and that for a deferred task. No one can
 * tell, so when nothing has run for a while, or the holder of an acquire waits, one task goes anyway. */
static bool has_stalled(progress *latest)
{
    bool running = sw_workers[SW_CALLBACK_WORKER].running > 0;
    for (unsigned id = 0; id < sw_worker_count; id++)
        running |= sw_workers[id].running > 0;
    sw_pending_lock();
    const progress now = {sw_pending_count.sequence - sw_pending_count.requests, sw_clock_nanoseconds()};
    const int64_t patience = sw_pending_holder_waits() ? TICK : PATIENCE;
    sw_pending_unlock();
    const bool quiet = !running && now.ended == latest->ended;
    const bool stalled = quiet && now.time - latest->time >= patience;
    if (!quiet || stalled)
        *latest = now;
    return stalled;
}

static void take_due(account *from, bool stalled, struct starpu_task_list *due)
{
    for (; !sw_list_is_empty(&from->deferred); stalled = false) {
        sw_deferral *first = SW_CONTAINER(from->deferred.next, sw_deferral, link);
        if (from->freed < first->until_freed && !stalled)
            return;
        sw_list_remove(&first->link);
        deferred_count--;
        starpu_task_list_push_back(due, first->sync_task);
    }
}

static void *submit_deferred(void *unused)
{
    (void)unused;
    progress latest = {.ended = UINT64_MAX};
    for (bool going = true; going;) {
        const bool stalled = has_stalled(&latest);
        struct starpu_task_list due = {0};
        pthread_mutex_lock(&lock);
        for (account *next = accounts; next < accounts + ACCOUNTS; next++)
            take_due(next, stalled, &due);
        const struct timespec tick = sw_clock_deadline(TICK);
        if (started && starpu_task_list_empty(&due) && deferred_count > 0) {
            pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &tick);
        } else if (started && starpu_task_list_empty(&due)) {
            pthread_cond_wait(&changed, &lock);
            latest.ended = UINT64_MAX;
        }
        going = started;
        pthread_mutex_unlock(&lock);
        while (!starpu_task_list_empty(&due))
            sw_sync_task_submit(starpu_task_list_pop_front(&due));
    }
    return NULL;
}

static size_t allowance(void)
{
    return sw_min(ALLOWANCE, sw_limits_spare_host_bytes());
}

bool sw_lookahead_is_exceeded(const sw_queue *queue)
{
    const account *own = &accounts[queue->id % ACCOUNTS];
    return own->destroyed > own->freed + allowance();
}

void sw_lookahead_defer(sw_deferral *deferral, struct starpu_task *task, const sw_queue *queue)
{
    account *own = &accounts[queue->id % ACCOUNTS];
    pthread_mutex_lock(&lock);
    if (!started) {
        for (account *next = accounts; next < accounts + ACCOUNTS; next++)
            sw_list_init(&next->deferred);
        started = sw_thread_start(&submitter, submit_deferred, NULL) == 0;
    }
    if (started) {
        *deferral =
            (sw_deferral){.sync_task = starpu_task_create(), .until_freed = own->destroyed - allowance()};
        starpu_task_declare_deps_array(task, 1, &deferral->sync_task);
        sw_list_append(&own->deferred, &deferral->link);
        if (deferred_count++ == 0)
            pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&lock);
}

void sw_lookahead_stop(void)
{
    pthread_mutex_lock(&lock);
    const bool was_started = started;
    started = false;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    if (was_started)
        pthread_join(submitter, NULL);
}
