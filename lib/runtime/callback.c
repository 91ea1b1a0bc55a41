#include "lib/runtime/callback.h"

#include "codelets/starpu/release.h"
#include "lib/base/closed.h"
#include "lib/base/threads.h"

#include <pthread.h>
#include <semaphore.h>

/* A queue's callbacks run one at a time, so this many queues can be in one at once. */
enum {
    MOST_THREADS = 64
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sw_link ready = {&ready, &ready};
static pthread_t threads[MOST_THREADS];
static int thread_count;
static int taken; /* callbacks that are ready or running */
static bool stopping;

/* A thread inherits the binding of the one that starts it, which may be a worker on its one core. */
static void use_teams_cores(void)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const sw_worker *worker = sw_workers; worker < sw_workers + sw_worker_count; worker++)
        for (int rank = 0; worker->cores.processors && rank < worker->cores.count; rank++)
            CPU_SET(worker->cores.processors[rank], &set);
    if (CPU_COUNT(&set) > 0)
        sched_setaffinity(0, sizeof set, &set);
}

static void post(void *semaphore)
{
    sem_post(semaphore);
}

/* The task has its place in the order already, so these acquires only fetch the arrays and keep them here. */
static void fetch(struct starpu_task *task, void *buffers[])
{
    sem_t fetched;
    sem_init(&fetched, 0, 0);
    for (int i = 0; i < task->nbuffers; i++)
        starpu_data_acquire_on_node_cb_sequential_consistency(STARPU_TASK_GET_HANDLE(task, i),
                                                              STARPU_MAIN_RAM, STARPU_TASK_GET_MODE(task, i),
                                                              post, &fetched, 0);
    for (int i = 0; i < task->nbuffers; i++) {
        while (sem_wait(&fetched) != 0)
            continue;
        buffers[i] = starpu_data_get_interface_on_node(STARPU_TASK_GET_HANDLE(task, i), STARPU_MAIN_RAM);
    }
    sem_destroy(&fetched);
}

static void run(struct starpu_task *task)
{
    sw_job *job = task->cl_arg;
    void *buffers[task->nbuffers + 1];
    fetch(task, buffers);
    sw_job_run_on_host(job, SW_CALLBACK_WORKER, buffers);
    // The new lengths must be known before an array can move again.
    job->finished(job);
    for (int i = 0; i < task->nbuffers; i++)
        sw_data_release(STARPU_TASK_GET_HANDLE(task, i), STARPU_MAIN_RAM);
}

static void *serve(void *unused)
{
    (void)unused;
    sw_thread_runs_callbacks();
    use_teams_cores();
    pthread_mutex_lock(&lock);
    while (!stopping) {
        if (sw_list_is_empty(&ready)) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        struct starpu_task *task = SW_CONTAINER(sw_list_take_first(&ready), sw_callback, link)->task;
        pthread_mutex_unlock(&lock);
        run(task);
        // From here on it counts as free, or the callback that this one lets go would start a thread.
        pthread_mutex_lock(&lock);
        taken--;
        pthread_mutex_unlock(&lock);
        starpu_task_end_dep_release(task);
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static int add_thread(void)
{
    const int error = sw_thread_start(&threads[thread_count], serve, NULL);
    thread_count += !error;
    return error;
}

int sw_callback_reserve(void)
{
    pthread_mutex_lock(&lock);
    const int error = thread_count > 0 ? 0 : add_thread();
    pthread_mutex_unlock(&lock);
    return error;
}

static void on_ready(void *argument)
{
    sw_callback *callback = argument;
    pthread_mutex_lock(&lock);
    sw_list_append(&ready, &callback->link);
    if (++taken > thread_count && thread_count < MOST_THREADS)
        (void)add_thread(); // without one, it waits its turn
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

void sw_callback_divert(sw_callback *callback, struct starpu_task *task)
{
    callback->task = task;
    task->where = STARPU_NOWHERE;
    task->prologue_callback_func = on_ready;
    task->prologue_callback_arg = callback;
    starpu_task_end_dep_add(task, 1);
}

void sw_callbacks_stop(void)
{
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    while (thread_count > 0)
        pthread_join(threads[--thread_count], NULL);
    stopping = false;
}
