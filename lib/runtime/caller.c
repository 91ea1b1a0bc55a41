#include "lib/runtime/caller.h"

#include "codelets/base/fp_environment.h"
#include "codelets/base/stack.h"
#include "codelets/starpu/disk.h"
#include "codelets/starpu/release.h"
#include "lib/base/closed.h"
#include "lib/base/threads.h"
#include "lib/placement/engine.h"
#include "lib/runtime/branches.h"
#include "lib/runtime/caller_pool.h"
#include "lib/runtime/dispatch.h"
#include "lib/runtime/handle.h"

#include <omp.h>
#include <semaphore.h>
#include <unistd.h>

enum {
    PROMPT_NANOSECONDS = 100000,
    /* Too short for a parallel loop of the caller's own. */
    BARE_NANOSECONDS = 2500,
    LEAST_BARE_GAPS = 32,
    /* A gap this long outweighs so many shorter ones. */
    BUSY_NANOSECONDS = 8000,
    BUSY_GAP_WEIGHT = 8,
    ENOUGH_BUSY_GAPS = 12 * BUSY_GAP_WEIGHT,
    TICK_MICROSECONDS = 1000,
    /* Prompt waits in a row before the caller takes over. Each setback doubles them. */
    LEAST_PATIENCE = 2,
    MOST_SETBACKS = 9,
    /* A wait that finds its work with the workers outweighs this many that do not. */
    MISS_WEIGHT = 4,
    MOST_MISSES = 3 * MISS_WEIGHT
};

/* Order lock. A task is adopted only while no other is pending, so there is one at a time. */
static sw_task *adopted;
static starpu_data_handle_t handles[SW_BATCH_MOST_ARRAYS];
static char *scratch;
static size_t scratch_bytes;

static pthread_t timer;
static atomic_bool has_timer;
static atomic_bool timer_sleeps;
static sem_t timer_woken;
static atomic_ulong adoptions;

static void return_to_workers(sw_rhythm *rhythm, unsigned *count)
{
    *count += *count < MOST_SETBACKS;
    rhythm->runs_on_caller = false;
    rhythm->prompt_waits = rhythm->misses = rhythm->busy_gaps = 0;
}

static void give_up(sw_rhythm *rhythm)
{
    return_to_workers(rhythm, &rhythm->setbacks);
}

static void dispatch_forgotten(unsigned long seen)
{
    sw_order_lock();
    if (adoptions == seen && adopted) {
        if (sw_caller_has(adopted)) {
            give_up(&adopted->request.queue->rhythm);
            sw_task_dispatch(adopted);
        }
        sw_task_release(adopted);
        adopted = NULL;
    }
    sw_order_unlock();
}

static void *keep_time(void *unused)
{
    (void)unused;
    while (has_timer) {
        const unsigned long seen = adoptions;
        usleep(TICK_MICROSECONDS);
        if (adoptions != seen)
            continue;
        dispatch_forgotten(seen);
        timer_sleeps = true;
        if (adoptions == seen && has_timer)
            (void)sem_wait(&timer_woken);
    }
    return NULL;
}

static bool start_timer(void)
{
    if (has_timer)
        return true;
    sem_init(&timer_woken, 0, 0);
    has_timer = true;
    if (sw_thread_start(&timer, keep_time, NULL) != 0)
        has_timer = false;
    return has_timer;
}

/* Never fewer than its own loops have: libgomp would end the rest, with their private data. */
static int threads_for(const sw_placement *placement)
{
    return placement->threads ? 1 : omp_get_max_threads();
}

/* The caller's threads stand in for the teams only where the user has not said how to use the cores. */
static bool may_stand_in(const sw_placement *placement)
{
    const sw_engine *engine = &sw_the_engine;
    if (placement->allowed[SW_SIDE_GPU] || engine->attached || sw_disk_node >= 0 || sw_thread_is_in_task() ||
        !sw_stack_suits_kernels() ||
        sw_worker_find(SW_SIDE_CPU, placement->number[SW_SIDE_CPU])->node != STARPU_MAIN_RAM)
        return false;
    if (placement->threads)
        return engine->team_count == 1 || placement->number[SW_SIDE_CPU] == 0;
    return (engine->team_count == 1 || (engine->team_size == 0 && placement->number[SW_SIDE_CPU] < 0)) &&
           engine->reserved_cores == 0 && !sw_caller_pool_may_be_lost() && !omp_in_parallel() &&
           threads_for(placement) >= sw_widest_team && threads_for(placement) <= sw_team_most_threads;
}

static bool has_spare_core(void)
{
    return sw_worker_find(SW_SIDE_CPU, -1)->cores.lends_last;
}

void sw_caller_note_gap(sw_queue *queue)
{
    sw_rhythm *rhythm = &queue->rhythm;
    const int64_t since = atomic_exchange_explicit(&rhythm->wait_ended, 0, memory_order_relaxed);
    const int64_t gap = since ? sw_clock_nanoseconds() - since : INT64_MAX;
    if (!has_spare_core())
        rhythm->busy_gaps = ENOUGH_BUSY_GAPS;
    else if (gap > BUSY_NANOSECONDS)
        rhythm->busy_gaps = (unsigned)sw_min(rhythm->busy_gaps + BUSY_GAP_WEIGHT, ENOUGH_BUSY_GAPS);
    else
        rhythm->busy_gaps -= rhythm->busy_gaps > 0;
    rhythm->bare_gaps = gap < BARE_NANOSECONDS && has_spare_core() ? rhythm->bare_gaps + 1 : 0;
    if (rhythm->runs_on_caller && rhythm->bare_gaps >= (unsigned)LEAST_BARE_GAPS << rhythm->returns)
        return_to_workers(rhythm, &rhythm->returns);
}

void sw_caller_note_submission(sw_queue *queue)
{
    queue->rhythm.first_submitted = sw_clock_nanoseconds();
}

void sw_caller_note_wait(sw_queue *queue, const sw_task *task)
{
    sw_rhythm *rhythm = &queue->rhythm;
    if (rhythm->first_submitted == 0)
        return;
    const bool is_prompt = sw_clock_nanoseconds() - rhythm->first_submitted < PROMPT_NANOSECONDS;
    rhythm->first_submitted = 0;
    if (rhythm->runs_on_caller) {
        if (is_prompt && task && sw_caller_has(task))
            rhythm->misses -= rhythm->misses > 0;
        else if ((rhythm->misses += MISS_WEIGHT) > MOST_MISSES)
            give_up(rhythm);
    } else if (!is_prompt) {
        rhythm->prompt_waits = 0;
    } else if (++rhythm->prompt_waits >= (unsigned)LEAST_PATIENCE << rhythm->setbacks &&
               rhythm->busy_gaps == ENOUGH_BUSY_GAPS) {
        // A thread that is bound to fewer cores would crowd its OpenMP threads onto those.
        const bool is_able = may_stand_in(&queue->placement) &&
                             omp_get_num_procs() >= threads_for(&queue->placement) && start_timer();
        rhythm->runs_on_caller = true;
        if (!is_able)
            give_up(rhythm);
    }
}

bool sw_caller_adopt(sw_task *task)
{
    if (!task->request.queue->rhythm.runs_on_caller || sw_pending_count.tasks > 1 || sw_thread_is_in_task())
        return false;
    sw_task_release(adopted);
    adopted = sw_task_retain(task);
    task->is_for_caller = true;
    adoptions++;
    if (timer_sleeps && atomic_exchange(&timer_sleeps, false))
        sem_post(&timer_woken);
    return true;
}

static bool has_scratch(size_t bytes)
{
    if (bytes <= scratch_bytes)
        return true;
    free(scratch);
    scratch = aligned_alloc(SW_SCRATCH_ALIGNMENT, bytes);
    scratch_bytes = scratch ? bytes : 0;
    return scratch != NULL;
}

static bool acquire(const sw_task *task, uint32_t slot)
{
    handles[slot] = sw_task_array(task, slot)->handle;
    return starpu_data_acquire_on_node_try(handles[slot], STARPU_MAIN_RAM,
                                           sw_starpu_mode(task->job.arrays[slot].access)) == 0;
}

static void release(uint32_t count)
{
    for (uint32_t s = 0; s < count; s++)
        sw_data_release(handles[s], STARPU_MAIN_RAM);
}

/* A fetch would need the workers. */
static bool may_acquire(const sw_task *task)
{
    for (uint32_t s = 0; s < task->request.array_count; s++) {
        const sw_array *array = sw_task_array(task, s);
        if (array->is_wrapped && array->home != STARPU_MAIN_RAM)
            return false;
        if ((task->job.arrays[s].access & SW_VIEW_READ) &&
            !starpu_data_is_on_node(array->handle, STARPU_MAIN_RAM))
            return false;
    }
    return true;
}

bool sw_caller_take(sw_task *task)
{
    if (!sw_caller_has(task) || sw_pending_count.tasks > 1 || !may_stand_in(&task->job.placement) ||
        !may_acquire(task) || !has_scratch(sw_scratch_size(task->job.scratch)))
        return false;
    for (uint32_t s = 0; s < task->request.array_count; s++) {
        if (!acquire(task, s)) {
            release(s);
            return false;
        }
    }
    sw_batch_close(&task->job.batch);
    sw_task_take(task);
    return true;
}

void sw_caller_run(sw_task *task)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_job *job = &task->job;
    const uint32_t count = job->batch.slot_count;
    void *buffers[SW_BATCH_MOST_ARRAYS];
    for (uint32_t s = 0; s < count; s++)
        buffers[s] = starpu_data_get_interface_on_node(handles[s], STARPU_MAIN_RAM);
    const sw_cores cores = {.count = threads_for(&job->placement), .is_borrowed = true};
    sw_caller_pool_prepare(cores.count);
    sw_job_run_here(job, (int)(sw_worker_find(SW_SIDE_CPU, job->placement.number[SW_SIDE_CPU]) - sw_workers),
                    &cores, buffers, scratch);
    sw_task_finish(job);
    release(count);
    if (!task->takes_wrapped)
        sw_caller_note_answer(task->request.queue);
    sw_task_end(task);
}

void sw_caller_setup(int processors)
{
    int cores = 0;
    for (unsigned id = 0; id < sw_worker_count; id++)
        cores += sw_workers[id].usable && sw_workers[id].side == SW_SIDE_CPU ? sw_workers[id].cores.count : 0;
    // The GPUs' drivers are paused too, so their cores are free.
    const bool has_all = cores + sw_the_engine.gpu_count >= sw_the_engine.core_count;
    sw_team_most_threads = (int)sw_max(sw_max(1, cores), has_all ? processors : 0);
    sw_team_offer_seat(sw_the_engine.spare_processor);
}

void sw_caller_stop(void)
{
    if (atomic_exchange(&has_timer, false)) {
        sem_post(&timer_woken);
        pthread_join(timer, NULL);
        sem_destroy(&timer_woken);
    }
    dispatch_forgotten(adoptions);
    sw_team_offer_seat(-1);
    free(scratch);
    scratch = NULL;
    scratch_bytes = 0;
}
