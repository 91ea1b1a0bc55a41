/* StarPU 1.4 counts the acquires that have a place in a handle's order. Every release tests that count with
 * no lock, and then lowers it. A callback's acquire, and one that is only tried, add nothing to it. If such a
 * release coincides with another, the count goes below zero, and the handle's next acquire never ends. So a
 * handle's releases take turns. */
#include "codelets/starpu/release.h"

#include "codelets/base/clock.h"

#include <pthread.h>
#include <stdbool.h>

enum {
    LOCKS = 61,
    /* Nanoseconds. A release may go on to grant other acquires, and there wait for any thread. By then it is
     * long past the count. */
    PATIENCE = 200000000
};

static pthread_mutex_t locks[LOCKS];

static void make_locks(void)
{
    for (int at = 0; at < LOCKS; at++)
        locks[at] = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static bool take_turn(pthread_mutex_t *lock)
{
    if (pthread_mutex_trylock(lock) == 0)
        return true;
    const struct timespec deadline = sw_clock_deadline(PATIENCE);
    return pthread_mutex_clocklock(lock, CLOCK_MONOTONIC, &deadline) == 0;
}

void sw_data_release(starpu_data_handle_t handle, int node)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locks);
    pthread_mutex_t *lock = &locks[(uintptr_t)handle % LOCKS];
    const bool is_locked = take_turn(lock);
    starpu_data_release_on_node(handle, node);
    if (is_locked)
        pthread_mutex_unlock(lock);
}
