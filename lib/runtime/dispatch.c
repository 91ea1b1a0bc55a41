#include "lib/runtime/dispatch.h"

#include "codelets/base/cache_line.h"
#include "codelets/starpu/observer.h"
#include "lib/base/closed.h"
#include "lib/placement/engine.h"
#include "lib/runtime/explain.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"

/* Another core wrote the task. Fetched as they are met, its lines would take longer than a small kernel. */
static void fetch_ahead(const sw_task *task)
{
    enum {
        USUAL_BYTES = 1280
    };
    for (size_t at = 0; at < USUAL_BYTES; at += SW_LINE)
        __builtin_prefetch((const void *)((uintptr_t)task + at), 1);
}

static void on_epilogue(void *argument)
{
    sw_job *job = argument;
    if (sw_workers[job->worker].side == SW_SIDE_GPU)
        job->finished(job);
}

static void on_ready(void *argument)
{
    sw_task *task = argument;
    struct starpu_task *starpu = starpu_task_get_current();
    fetch_ahead(task);
    if (task->when_ready)
        task->when_ready(task);
    sw_job_estimate(&task->job);
    if (task->request.demand == SW_DEMAND_EITHER && sw_transfer_cost_weigh(&task->job, starpu) &&
        task->when_well_placed)
        task->when_well_placed(task);
    // StarPU takes two locks to call an epilogue, so a task that stays on the host has none.
    starpu->epilogue_callback_func = starpu->where == STARPU_CPU ? NULL : on_epilogue;
}

static void on_finished(sw_job *job)
{
    sw_task *task = SW_CONTAINER(job, sw_task, job);
    sw_closing_stop_here();
    sw_job_finish(job);
    sw_task_settle_marks(task);
    if (task->request.has_wrapped) {
        sw_pending_lock();
        sw_pending_finish(&task->request);
        sw_pending_unlock();
    }
    const sw_observer *observer = sw_current_observer;
    if (observer)
        observer->job_finished(job);
}

/* StarPU calls this last, when no scheduler hook will look at the job again. */
static void on_ended(void *argument)
{
    sw_task *task = argument;
    sw_pending_lock();
    sw_pending_remove(&task->request);
    sw_pending_unlock();
    for (uint32_t s = 0; s < task->job.slot_count; s++)
        sw_array_unreference(sw_array_of(task->job.arrays[s].contents));
    task->dispose(task);
    sw_busy_end();
}

/* Returns whether the task is the first to need the memory of a large created array. */
static bool attach_data(struct starpu_task *starpu, const sw_task *task, const starpu_data_handle_t *handles)
{
    const sw_job *job = &task->job;
    starpu->nbuffers = (int)job->slot_count + job->has_scratch;
    int room = 0;
    bool allocates = false;
    if (starpu->nbuffers > STARPU_NMAXBUFS)
        starpu_task_insert_data_make_room(starpu->cl, starpu, &room, 0, starpu->nbuffers);
    for (uint32_t s = 0; s < job->slot_count; s++) {
        sw_array *array = sw_array_of(job->arrays[s].contents);
        sw_array_retain(array);
        if (array->exposed)
            job->arrays[s].exposed = true;
        allocates |= !array->handle && !array->is_wrapped && sw_array_bytes(array) > SW_SMALL_ARRAY;
        STARPU_TASK_SET_HANDLE(starpu, handles ? handles[s] : sw_handle_use(array), s);
        STARPU_TASK_SET_MODE(starpu, sw_starpu_mode(job->arrays[s].access), s);
    }
    if (job->has_scratch) {
        const size_t bytes = sw_max(task->scratch[SW_SIDE_CPU], task->scratch[SW_SIDE_GPU]);
        STARPU_TASK_SET_HANDLE(starpu, sw_scratch_handle(bytes), job->slot_count);
        STARPU_TASK_SET_MODE(starpu, STARPU_SCRATCH, job->slot_count);
    }
    return allocates;
}

void sw_task_submit(sw_task *task, sw_queue *queue, const starpu_data_handle_t *handles)
{
    sw_job *job = &task->job;
    sw_busy_begin();
    if (sw_current_observer)
        task->submitted = starpu_timing_now();
    struct starpu_task *starpu = starpu_task_create();
    starpu->cl = &sw_job_codelet;
    starpu->name = job->group ? "group" : job->steps->codelet->name;
    starpu->cl_arg = starpu->epilogue_callback_arg = job;
    job->finished = on_finished;
    starpu->priority = queue->priority;
    starpu->prologue_callback_func = on_ready;
    starpu->callback_func = on_ended;
    starpu->prologue_callback_arg = starpu->callback_arg = task;
    // StarPU sizes its own record of the task when dependencies are first declared, so the data comes first.
    const bool deferred =
        attach_data(starpu, task, handles) && sw_lookahead_defer(&task->deferral, starpu, queue);
    if (task->after_queue)
        sw_callback_divert(&task->callback, starpu);
    else
        sw_placement_restrict(starpu, job);

    task->request = (sw_request){.kind = SW_REQUEST_TASK,
                                 .queue = queue,
                                 .arrays = job->arrays,
                                 .array_count = job->slot_count,
                                 .deferred = deferred,
                                 .demand = starpu->where == STARPU_CPU || task->after_queue ? SW_SIDE_CPU
                                           : starpu->where == sw_gpu_driver.where           ? SW_SIDE_GPU
                                                                                  : SW_DEMAND_EITHER};
    sw_pending_lock();
    if (task->after_queue && !sw_list_is_empty(&queue->requests)) {
        task->request.sync_task = starpu_task_create();
        starpu_task_declare_deps_array(starpu, 1, &task->request.sync_task);
    }
    sw_pending_add(&task->request);
    struct starpu_task *sync_task = sw_pending_barrier_task(queue);
    if (sync_task)
        starpu_task_declare_deps_array(starpu, 1, &sync_task);
    sw_pending_unlock();
    const int refused = starpu_task_submit(starpu);
    STARPU_ASSERT(!refused); // sw_task_check_fit() has found a worker
    sw_handles_trim();
}
