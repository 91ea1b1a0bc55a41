/* Waits that come at once run their loops on the waiting thread and its OpenMP threads. The program must not
 * notice that by its signals, its stack, its private data or its children. The argument names the case. */
#include "tests/lib/runner/require.h"

#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum {
    STEPS = 300,
    ITEMS = 200000,
    SMALL_STACK = 256 << 10,
    PATIENCE_SECONDS = 20
};

SW_KERNEL(count_up, (SW_INOUT(double, x)), { x[i] += 1; });
SW_KERNEL(count_on_the_stack, (SW_INOUT(double, x), SW_VALUE(int, stride)), {
    volatile double local[40000];
    for (int at = 0; at < 40000; at += stride)
        local[at] = x[i];
    x[i] = local[stride] + 1;
});

static sw_runner *runner;
static int private_number;
#pragma omp threadprivate(private_number)

static void *take_steps(void *uses_stack)
{
    static const int stride = 500;
    const size_t length = uses_stack ? 100 : ITEMS;
    sw_queue *queue = NULL;
    sw_array *x = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.policy = SW_POLICY_THREADS}, &queue));
    OK(sw_array_create(runner, SW_F64, 1, length, &x));
    OK(sw_fill(queue, x, &(double){0}));
    for (int step = 0; step < STEPS; step++) {
        OK(uses_stack ? sw_for(queue, &count_on_the_stack, length, SW_ARGS(x, &stride))
                      : sw_for(queue, &count_up, length, SW_ARGS(x)));
        OK(sw_queue_wait(queue));
    }
    double last = 0;
    OK(sw_array_read(x, length - 1, 1, &last));
    REQUIRE(last == STEPS);
    return NULL;
}

static void fork_and_wait(bool uses_openmp)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        int threads = 0;
#pragma omp parallel if (uses_openmp) reduction(+ : threads)
        threads++;
        _exit(threads > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void keep_private_data(void)
{
#pragma omp parallel
    private_number = 1 + omp_get_thread_num();
    take_steps(NULL);
    fork_and_wait(false);
    int lost = 0;
#pragma omp parallel reduction(+ : lost)
    lost += private_number != 1 + omp_get_thread_num();
    REQUIRE(lost == 0);
}

static void wait_on_a_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, SMALL_STACK) == 0);
    REQUIRE(pthread_create(&thread, &attributes, take_steps, &(bool){true}) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

/* Any thread that does not block it would end the process. */
static void take_own_signal(const sigset_t *signals)
{
    take_steps(NULL);
    pthread_sigmask(SIG_BLOCK, signals, NULL);
    kill(getpid(), SIGUSR1);
    int taken = 0;
    REQUIRE(sigwait(signals, &taken) == 0 && taken == SIGUSR1);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    OK(sw_runner_create(NULL, &runner));
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    if (strcmp(argv[1], "private") == 0) {
        keep_private_data();
    } else if (strcmp(argv[1], "stack") == 0) {
        wait_on_a_small_stack();
    } else if (strcmp(argv[1], "signal") == 0) {
        take_own_signal(&signals);
    } else {
        take_steps(NULL);
        fork_and_wait(true);
    }
    OK(sw_runner_destroy(runner));
    return EXIT_SUCCESS;
}
