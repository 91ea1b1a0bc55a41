#include "lib/runtime/caller_pool.h"

#include "codelets/base/team.h"
#include "lib/base/threads.h"

#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/single_threaded.h>

typedef enum pool_owner {
    UNKNOWN,
    PROGRAM,
    LIBRARY
} pool_owner;

static _Thread_local pool_owner owner;
static _Thread_local bool forks_with_threads;
static bool may_be_lost;

/* OpenMP does not tell whether it has a pool. But a new thread inherits its creator's mask, and no program
 * blocks just these signals. */
static bool has_inherited(void)
{
    sigset_t own;
    pthread_sigmask(SIG_SETMASK, NULL, &own);
    return sigismember(&own, SIGRTMAX) && !sigismember(&own, SIGSEGV) && sigismember(&own, SIGILL);
}

static void count_known(void *known, int rank, int size)
{
    (void)size;
    if (rank == 0)
        return;
    if (has_inherited())
        sw_thread_take_signals();
    else
        ++*(atomic_int *)known;
}

void sw_caller_pool_prepare(int threads)
{
    if (owner != UNKNOWN || threads == 1)
        return;
    sigset_t telling;
    sigset_t before;
    sigfillset(&telling);
    sigdelset(&telling, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &telling, &before);
    atomic_int known = 0;
    const sw_cores cores = {.count = threads, .is_borrowed = true};
    sw_team_run(&(sw_team){.size = threads, .cores = &cores}, threads, count_known, &known);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    owner = known > 0 ? PROGRAM : LIBRARY;
}

bool sw_caller_pool_may_be_lost(void)
{
    return may_be_lost;
}

void sw_caller_pool_before_fork(void)
{
    if (owner == LIBRARY && !omp_in_parallel()) {
        sw_team_dismiss();
        owner = UNKNOWN;
    }
    forks_with_threads = !__libc_single_threaded;
}

void sw_caller_pool_in_child(void)
{
    may_be_lost |= forks_with_threads;
}
