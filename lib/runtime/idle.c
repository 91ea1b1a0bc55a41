#include "lib/runtime/idle.h"

#include "codelets/base/clock.h"
#include "codelets/base/team.h"
#include "lib/base/error.h"

#include <pthread.h>
#include <starpu.h>
#include <time.h>

/* Nanoseconds. Waking the workers and their teams takes nearly the first, and a small share of the second. */
static const long least_patience = 500000;
static const long most_patience = 2000000;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_t watcher;
static atomic_bool watching;
static long patience;
static atomic_bool paused;
static _Alignas(64) atomic_ulong begun;
static _Alignas(64) atomic_ulong ended;
static atomic_llong latest_end;

typedef struct dismissal {
    unsigned long idle_at;
    atomic_uint teams_left;
} dismissal;

static void pause_if_still_idle(unsigned long idle_at)
{
    pthread_mutex_lock(&lock);
    // sw_busy_begin() counts first and reads `paused` second, so one of the two sees the other.
    paused = true;
    if (begun == idle_at && watching)
        starpu_pause();
    else
        paused = false;
    pthread_mutex_unlock(&lock);
}

/* While a team exists, libgomp counts its threads against the application's own parallel regions. The last
 * leader pauses the workers itself, since the watcher may wait a whole time slice for a core. */
static void dismiss_team(void *argument)
{
    dismissal *all = argument;
    sw_team_dismiss();
    if (--all->teams_left == 0)
        pause_if_still_idle(all->idle_at);
}

static void *watch(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    while (watching) {
        if (paused) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        // The wait counts from the end of the work, not from when this thread notices it.
        const unsigned long idle_at = ended;
        const long long left = patience - (begun == idle_at ? sw_clock_nanoseconds() - latest_end : 0);
        pthread_mutex_unlock(&lock);
        if (left > 0)
            nanosleep(&(struct timespec){.tv_nsec = (long)left}, NULL);
        else
            starpu_execute_on_each_worker(dismiss_team, &(dismissal){idle_at, starpu_cpu_worker_get_count()},
                                          STARPU_CPU);
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void wake(void)
{
    pthread_mutex_lock(&lock);
    if (paused) {
        // The next gap in the work is likely to be like this one.
        patience = sw_clock_nanoseconds() - latest_end < most_patience ? most_patience : least_patience;
        starpu_resume();
        paused = false;
        pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&lock);
}

sw_status sw_idle_start(void)
{
    latest_end = sw_clock_nanoseconds();
    patience = least_patience;
    watching = true;
    const int error = pthread_create(&watcher, NULL, watch, NULL);
    if (!error)
        return SW_OK;
    watching = false;
    return SW_FAIL(SW_ERROR_MEMORY, "sw_runner_create: cannot start a thread: %s", strerror(error));
}

void sw_idle_stop(void)
{
    pthread_mutex_lock(&lock);
    const bool was_watching = watching;
    watching = false;
    pthread_mutex_unlock(&lock);
    wake();
    if (was_watching)
        pthread_join(watcher, NULL);
}

void sw_busy_begin(void)
{
    begun++;
    if (paused)
        wake();
}

void sw_busy_end(void)
{
    atomic_store_explicit(&latest_end, sw_clock_nanoseconds(), memory_order_relaxed);
    ended++;
}

bool sw_busy_with_several(void)
{
    const unsigned long over = ended;
    return begun - over > 1 || !watching;
}
