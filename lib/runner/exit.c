#include "lib/runner/exit.h"

#include "codelets/base/clock.h"
#include "codelets/starpu/buffer.h"
#include "lib/base/closed.h"
#include "lib/placement/engine.h"
#include "lib/runner/lifetime.h"
#include "lib/runtime/await.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/open_batch.h"
#include "lib/runtime/wait.h"

#include <unistd.h>

/* Nanoseconds that exit() waits with no progress. Pending work may need a release that will never come. It
 * waits longer for what is known to be under way: a running task, or another rank. */
static const int64_t short_patience = 2000000000;
static const int64_t long_patience = 10000000000;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sw_link runners = {&runners, &runners};

/* The work is awaited on a thread of its own, which exit() can leave behind. */
static struct {
    pthread_t exiting;
    atomic_bool has_hooks;
    atomic_bool has_ended;
    bool is_complete;
    sw_status status;
    char failure[1024];
} finish;

static atomic_bool stopped[STARPU_NMAXWORKERS];

sw_status sw_runner_prepare_hooks(sw_runner *runner)
{
    SW_FOR_EACH (sw_destroy_hook, hook, &runner->destroy_hooks, in_runner)
        SW_TRY(hook->prepare(hook));
    return SW_OK;
}

static bool is_idle(const void *runner)
{
    return ((const sw_runner *)runner)->pending == 0;
}

void sw_runner_sleep_until_idle(const sw_runner *runner)
{
    sw_order_lock();
    SW_FOR_EACH (sw_queue, queue, &runner->queues, in_runner)
        sw_batches_end(queue);
    sw_order_unlock();
    sw_pending_lock();
    sw_pending_sleep(is_idle, NULL, runner);
    sw_pending_unlock();
}

static void note(sw_status status)
{
    if (finish.status != SW_OK || status == SW_OK)
        return;
    finish.status = status;
    snprintf(finish.failure, sizeof finish.failure, "%s", sw_last_error());
}

static bool is_away(const sw_array *array)
{
    return array->is_wrapped && !array->is_adopted && array->home == STARPU_MAIN_RAM &&
           !sw_handle_is_home(array);
}

/* Order lock. If main() has returned, its variables lie where exit() now keeps its own. */
static bool may_write_stack(const sw_runner *runner)
{
    pthread_attr_t attributes;
    void *stack = NULL;
    size_t size = 0;
    if (pthread_getattr_np(finish.exiting, &attributes) != 0)
        return true;
    (void)pthread_attr_getstack(&attributes, &stack, &size);
    pthread_attr_destroy(&attributes);
    SW_FOR_EACH (const sw_array, array, &runner->arrays, in_runner) {
        if (!array->is_wrapped || (uintptr_t)array->wrapped - (uintptr_t)stack >= size)
            continue;
        sw_pending_lock();
        const bool is_written = array->writes_ended != array->writes_submitted;
        sw_pending_unlock();
        if (is_written || (is_away(array) && !array->wrapping.resident))
            return true;
    }
    return false;
}

/* Hooks are prepared as in a destroy, since other ranks may be waiting to hear that this one sends no more.
 */
static bool prepare(sw_runner *runner)
{
    sw_await_drained(NULL);
    sw_order_lock();
    const bool is_safe = !may_write_stack(runner);
    sw_order_unlock();
    finish.has_hooks |= !sw_list_is_empty(&runner->destroy_hooks);
    return is_safe && sw_runner_prepare_hooks(runner) == SW_OK;
}

/* Results reach wrapped memory, and errors are heard. A resident array stays where it is: a program that has
 * waited for its work may have freed that memory on its way out. */
static bool complete(sw_runner *runner)
{
    sw_runner_sleep_until_idle(runner);
    bool is_home = true;
    sw_order_lock();
    SW_FOR_EACH (sw_queue, queue, &runner->queues, in_runner)
        note(sw_queue_wait(queue));
    SW_FOR_EACH (const sw_array, array, &runner->arrays, in_runner)
        is_home &= !is_away(array);
    sw_order_unlock();
    return is_home;
}

static bool for_all_runners(bool (*step)(sw_runner *runner))
{
    SW_FOR_EACH (sw_runner, runner, &runners, in_process)
        if (!step(runner))
            return false;
    return true;
}

static void *finish_work(void *unused)
{
    (void)unused;
    sw_closing_admit();
    pthread_mutex_lock(&lock);
    finish.is_complete = for_all_runners(prepare) && for_all_runners(complete);
    pthread_mutex_unlock(&lock);
    finish.has_ended = true;
    return NULL;
}

static bool has_finished(void)
{
    return finish.has_ended;
}

/* Gives false if nothing has happened for too long. */
static bool await(bool (*is_done)(void))
{
    uint64_t latest = UINT64_MAX;
    for (int64_t since = 0; !is_done(); usleep(1000)) {
        uint64_t progress = (uint64_t)sw_transfer_count + sw_workers[SW_CALLBACK_WORKER].finished;
        bool is_busy = finish.has_hooks || sw_workers[SW_CALLBACK_WORKER].running > 0;
        for (const sw_worker *worker = sw_workers; worker < sw_workers + sw_worker_count; worker++) {
            progress += worker->finished;
            is_busy |= worker->running > 0;
        }
        const int64_t now = sw_clock_nanoseconds();
        since = progress == latest ? since : now;
        latest = progress;
        if (now - since > (is_busy ? long_patience : short_patience))
            return false;
    }
    return true;
}

/* StarPU calls this between tasks. starpu_pause() would not say when the workers have stopped. */
static unsigned stop_worker(void *unused)
{
    (void)unused;
    const int id = starpu_worker_get_id();
    if (id >= 0) {
        stopped[id] = true;
        sw_closing_stop_here();
    }
    return 1;
}

/* One thread drives all the workers of a GPU. A team that is in a task stops as that ends. */
static bool has_stopped(unsigned id)
{
    const sw_worker *worker = &sw_workers[id];
    if (worker->side == SW_SIDE_CPU)
        return stopped[id] || worker->running > 0;
    for (unsigned other = 0; other < sw_worker_count; other++)
        if (stopped[other] && sw_workers[other].node == worker->node)
            return true;
    return false;
}

static bool have_all_stopped(void)
{
    for (unsigned id = 0; id < sw_worker_count; id++)
        if (!has_stopped(id))
            return false;
    return true;
}

static void before_gpus_end(int exit_status, void *unused)
{
    (void)unused;
    if (sw_the_phase != SW_PHASE_OPEN || !sw_engine_retain_if_on_gpus())
        return;
    sw_closing_begin();
    sw_busy_begin();
    finish.exiting = pthread_self();
    // A program that has failed wants no more results, and a task cannot wait for itself.
    pthread_t thread;
    const bool finishes =
        exit_status == 0 && !sw_thread_is_in_task() && pthread_create(&thread, NULL, finish_work, NULL) == 0;
    if (finishes)
        pthread_detach(thread);
    if (finishes && await(has_finished))
        sw_closing_end(finish.is_complete, finish.status, finish.failure);
    else
        sw_closing_end(false, SW_OK, NULL);

    const int worker = starpu_worker_get_id();
    if (worker >= 0)
        stopped[worker] = true;
    if (starpu_progression_hook_register(stop_worker, NULL) >= 0)
        (void)await(have_all_stopped);
}

sw_status sw_exit_add(sw_runner *runner)
{
    static bool is_registered;
    pthread_mutex_lock(&lock);
    if (!is_registered && sw_the_engine.gpu_count > 0)
        is_registered = on_exit(before_gpus_end, NULL) == 0;
    const bool is_added = is_registered || sw_the_engine.gpu_count == 0;
    if (is_added)
        sw_list_append(&runners, &runner->in_process);
    pthread_mutex_unlock(&lock);
    return is_added ? SW_OK : SW_FAIL(SW_ERROR_MEMORY, "sw_runner_create: out of memory");
}

void sw_exit_remove(sw_runner *runner)
{
    pthread_mutex_lock(&lock);
    sw_list_remove(&runner->in_process);
    pthread_mutex_unlock(&lock);
}
