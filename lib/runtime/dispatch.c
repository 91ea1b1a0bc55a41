#include "lib/runtime/dispatch.h"

#include "codelets/base/races.h"
#include "codelets/base/spin.h"
#include "codelets/starpu/observer.h"
#include "lib/base/closed.h"
#include "lib/placement/engine.h"
#include "lib/runtime/explain.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"

static void on_epilogue(void *argument)
{
    sw_job *job = argument;
    if (sw_workers[job->worker].side == SW_SIDE_GPU)
        job->finished(job);
}

static void on_ready(void *argument)
{
    sw_task *task = argument;
    SW_TAKE_OVER(task);
    struct starpu_task *starpu = starpu_task_get_current();
    if (task->request.demand == SW_DEMAND_EITHER || task->job.batch.state / 2 == 1)
        sw_job_estimate(&task->job);
    if (task->request.demand == SW_DEMAND_EITHER)
        sw_transfer_cost_weigh(&task->job, starpu);
    task->is_placed = true;
    // StarPU takes two locks to call an epilogue, so a task that stays on the host has none.
    starpu->epilogue_callback_func = starpu->where == STARPU_CPU ? NULL : on_epilogue;
}

void sw_task_finish(sw_job *job)
{
    sw_task *task = sw_task_of(job);
    sw_closing_stop_here();
    sw_job_finish(job);
    if (task->request.has_wrapped) {
        sw_pending_lock();
        sw_pending_finish(&task->request);
        sw_pending_unlock();
    }
    const sw_observer *observer = sw_current_observer;
    if (observer)
        observer->job_finished(job);
}

/* Pending lock. Successors that are left to the order lock's holder. */
static sw_task *overdue;

static void dispatch_overdue(void)
{
    sw_pending_lock();
    sw_task *next = overdue;
    overdue = NULL;
    sw_pending_unlock();
    for (sw_task *task; (task = next);) {
        next = task->next_overdue;
        sw_task_dispatch(task);
        sw_task_release(task);
    }
}

/* Whoever has the order lock may be waiting for this very worker: to run the task, which it has dispatched
 * itself, or to move an array out of a full memory. */
static void dispatch_successor(sw_task *task)
{
    const unsigned patience = 256;
    for (unsigned turns = 0; task->is_held && turns < patience; sw_spin(&turns)) {
        if (!sw_order_try_lock())
            continue;
        sw_task_dispatch(task);
        sw_order_unlock();
    }
    if (!task->is_held)
        return;
    sw_pending_lock();
    task->next_overdue = overdue;
    overdue = sw_task_retain(task);
    sw_pending_unlock();
    sw_order_leave_work(dispatch_overdue);
}

void sw_task_end(sw_task *task)
{
    sw_pending_lock();
    sw_pending_remove(&task->request);
    task->has_ended = true;
    sw_task *successor = task->successor;
    sw_pending_unlock();
    if (successor) {
        dispatch_successor(successor);
        sw_task_release(successor);
    }
    sw_task_release(task);
}

/* StarPU calls this last, when no scheduler hook will look at the job again. */
static void on_ended(void *task)
{
    sw_task_end(task);
    sw_busy_end();
}

static const char *title(const sw_batch_step *step)
{
    const sw_label *label = &sw_names_of(step)->label;
    return *label->name ? label->name : label->function;
}

static void report_times(const sw_batch *batch)
{
    const sw_observer *observer = sw_current_observer;
    if (observer)
        observer->steps_ended(batch);
}

static void prepare_job(sw_task *task)
{
    static const sw_batch_hooks hooks = {sw_task_settle_marks, sw_busy_with_several, title, report_times};
    sw_job *job = &task->job;
    job->batch.hooks = &hooks;
    job->batch.slot_count = task->request.array_count;
    job->finished = sw_task_finish;
    job->estimate = task->total;
    sw_estimate_raise(&job->estimate, &job->forecast);
    job->scratch = sw_scratch_size(job->scratch);
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++)
        job->bytes[side] += job->scratch;
    task->is_held = false;
}

/* An array that was destroyed meanwhile has kept its handle for this. */
static void let_go_of_handles(const sw_task *task)
{
    for (uint32_t s = 0; s < task->request.array_count; s++) {
        sw_array *array = sw_task_array(task, s);
        if (--array->held_tasks == 0 && array->destroyed)
            sw_handle_drop(array);
    }
}

void sw_task_take(sw_task *task)
{
    prepare_job(task);
    let_go_of_handles(task);
}

static void attach_data(struct starpu_task *starpu, const sw_task *task, const starpu_data_handle_t *handles)
{
    const sw_job *job = &task->job;
    const uint32_t count = job->batch.slot_count;
    starpu->nbuffers = (int)count + (job->scratch > 0);
    int room = 0;
    if (starpu->nbuffers > STARPU_NMAXBUFS)
        starpu_task_insert_data_make_room(starpu->cl, starpu, &room, 0, starpu->nbuffers);
    for (uint32_t s = 0; s < count; s++) {
        STARPU_TASK_SET_HANDLE(starpu, handles ? handles[s] : sw_task_array(task, s)->handle, s);
        STARPU_TASK_SET_MODE(starpu, sw_starpu_mode(job->arrays[s].access), s);
    }
    if (job->scratch > 0) {
        STARPU_TASK_SET_HANDLE(starpu, sw_scratch_handle(job->scratch), count);
        STARPU_TASK_SET_MODE(starpu, STARPU_SCRATCH, count);
    }
}

static void follow_queue(struct starpu_task *starpu, sw_task *task)
{
    sw_request *request = &task->request;
    sw_pending_lock();
    if (task->is_callback && request->queue->requests.next != &request->in_queue) {
        request->sync_task = starpu_task_create();
        starpu_task_declare_deps_array(starpu, 1, &request->sync_task);
    }
    struct starpu_task *sync_task = sw_pending_barrier_task(request->queue);
    if (sync_task)
        starpu_task_declare_deps_array(starpu, 1, &sync_task);
    sw_pending_unlock();
}

void sw_task_dispatch_on(sw_task *task, const starpu_data_handle_t *handles)
{
    sw_job *job = &task->job;
    sw_queue *queue = task->request.queue;
    sw_busy_begin();
    prepare_job(task);
    struct starpu_task *starpu = starpu_task_create();
    starpu->cl = &sw_job_codelet;
    starpu->name = job->batch.first->codelet->name;
    starpu->cl_arg = starpu->epilogue_callback_arg = job;
    starpu->priority = queue->priority;
    starpu->prologue_callback_func = on_ready;
    starpu->callback_func = on_ended;
    starpu->prologue_callback_arg = starpu->callback_arg = task;
    // StarPU sizes its own record of the task when dependencies are first declared, so the data comes first.
    attach_data(starpu, task, handles);
    if (task->request.deferred)
        sw_lookahead_defer(&task->deferral, starpu, queue);
    if (task->is_callback)
        sw_callback_divert(&task->callback, starpu);
    else
        sw_placement_restrict(starpu, job);
    follow_queue(starpu, task);
    sw_task_retain(task);
    SW_HAND_OVER(task);
    const int refused = starpu_task_submit(starpu);
    STARPU_ASSERT(!refused); // sw_steps_check_fit() has found a worker
    let_go_of_handles(task);
    sw_task_release(task);
    sw_handles_trim();
}

void sw_task_dispatch(sw_task *task)
{
    if (task->is_held)
        sw_task_dispatch_on(task, NULL);
}

void sw_task_dispatch_after(sw_task *task, sw_task *predecessor)
{
    sw_pending_lock();
    const bool is_late = predecessor->has_ended;
    if (!is_late)
        predecessor->successor = sw_task_retain(task);
    sw_pending_unlock();
    if (is_late)
        sw_task_dispatch(task);
}
