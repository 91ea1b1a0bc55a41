#include "lib/runtime/idle.h"

#include "codelets/core/team.h"
#include "lib/runtime/error.h"

#include <pthread.h>
#include <starpu.h>
#include <time.h>

/* Waking the workers and their teams takes a few hundred microseconds, a small share of this. */
static const long patience_nanoseconds = 3000000;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_t watcher;
static bool watching;
static atomic_bool paused;
static _Alignas(64) atomic_ulong begun;
static _Alignas(64) atomic_ulong ended;

/* While a team exists, libgomp counts its threads against the application's own parallel regions. */
static void dismiss_team(void *unused)
{
    (void)unused;
    sw_team_dismiss();
}

static void pause_if_still_idle(unsigned long idle_at)
{
    pthread_mutex_unlock(&lock);
    starpu_execute_on_each_worker(dismiss_team, NULL, STARPU_CPU);
    pthread_mutex_lock(&lock);
    // sw_busy_begin() counts first and reads `paused` second, so one of the two sees the other.
    paused = true;
    if (begun == idle_at && watching)
        starpu_pause();
    else
        paused = false;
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
        const unsigned long idle_at = ended;
        pthread_mutex_unlock(&lock);
        nanosleep(&(struct timespec){.tv_nsec = patience_nanoseconds}, NULL);
        pthread_mutex_lock(&lock);
        if (watching && begun == idle_at)
            pause_if_still_idle(idle_at);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void wake(void)
{
    pthread_mutex_lock(&lock);
    if (paused) {
        starpu_resume();
        paused = false;
        pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&lock);
}

sw_status sw_idle_start(void)
{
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
    ended++;
}
