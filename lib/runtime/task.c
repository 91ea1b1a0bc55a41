#include "lib/runtime/task.h"

#include "codelets/core/observer.h"
#include "lib/runtime/engine.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/scratch.h"

enum {
    SCRATCH_ALIGNMENT = 256
};

static uint32_t slot_of(sw_job *job, sw_array *array)
{
    // The array's note is right only if the slot that it names points back.
    if (array->slot < job->slot_count && job->arrays[array->slot].contents == &array->contents)
        return array->slot;
    array->slot = job->slot_count++;
    job->arrays[array->slot] = (sw_job_array){.contents = &array->contents};
    job->slots[array->slot] =
        (sw_slot){.length = array->length_is_planned ? array->planned_length : array->capacity,
                  .capacity = array->capacity,
                  .facts = array->planned_facts};
    return array->slot;
}

static void fill_step(sw_task *task, const sw_op *op, sw_operand_name *operands)
{
    sw_job *job = &task->job;
    sw_step *step = job->steps->step;
    sw_view *views = (sw_view *)(step + 1);
    for (uint32_t v = 0; v < op->operand_count; v++) {
        views[v] = op->operands[v].view;
        views[v].slot = slot_of(job, op->operands[v].array);
        job->arrays[views[v].slot].access |= views[v].flags & (SW_VIEW_READ | SW_VIEW_WRITE);
        operands[v] = op->operands[v].name;
    }
    char *values = (char *)step + sw_values_offset(op->operand_count);
    memset(values, 0, op->values_size);
    for (const sw_op_value_piece *piece = op->pieces; piece < op->pieces + op->piece_count; piece++)
        memcpy(values + piece->offset, piece->data, piece->size);
    sw_step_begin(step, job->slots);
}

static void size_up(sw_task *task)
{
    sw_job *job = &task->job;
    sw_job_step *only = job->steps;
    if (job->placement.allowed[SW_SIDE_CUDA] && sw_step_is_resident(only->step))
        only->scratch_offset = sw_align_up(only->step->size, SCRATCH_ALIGNMENT);
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++) {
        if (!job->placement.allowed[side])
            continue;
        task->scratch[side] =
            only->scratch_offset + (only->codelet->scratch ? only->codelet->scratch(only->step, side) : 0);
        job->work[side] = sw_step_work(only->codelet, only->step, side);
    }
}

sw_task *sw_task_create(const sw_op *op)
{
    const size_t count = op->operand_count;
    const size_t step_size = sw_values_offset(count) + op->values_size;
    struct block {
        sw_task task;
        sw_job_step step;
        sw_step_names names;
        _Alignas(16) char rest[];
    } *block = malloc(sizeof *block + sw_align_up(step_size, 16) +
                      count * (sizeof(sw_slot) + sizeof(sw_job_array) + sizeof(sw_operand_name)));
    if (!block)
        return NULL;
    sw_step *step = (sw_step *)block->rest;
    sw_slot *slots = (sw_slot *)(block->rest + sw_align_up(step_size, 16));
    sw_job_array *arrays = (sw_job_array *)(slots + count);
    sw_operand_name *operands = (sw_operand_name *)(arrays + count);

    *step = (sw_step){.count = op->count, .size = (uint32_t)step_size, .view_count = op->operand_count};
    sw_model *model = op->model ? op->model : &op->codelet->model;
    block->step = (sw_job_step){.step = step, .codelet = op->codelet, .model = model, .wish = op->tuning};
    block->names = (sw_step_names){.label = op->label, .operands = operands};
    block->task = (sw_task){.job = {.steps = &block->step,
                                    .slots = slots,
                                    .arrays = arrays,
                                    .step_count = 1,
                                    .placement = sw_op_placement(op),
                                    .model = model},
                            .names = &block->names};
    fill_step(&block->task, op, operands);
    size_up(&block->task);
    return &block->task;
}

sw_status sw_task_check_fit(sw_task *task)
{
    sw_job *job = &task->job;
    const size_t scratch = sw_scratch_size(sw_max(task->scratch[SW_SIDE_CPU], task->scratch[SW_SIDE_CUDA]));
    job->has_scratch = scratch > 0;
    job->bytes[SW_SIDE_CPU] = job->bytes[SW_SIDE_CUDA] = scratch;
    for (uint32_t s = 0; s < job->slot_count; s++) {
        const sw_array *array = sw_array_of(job->arrays[s].contents);
        const size_t bytes = job->slots[s].capacity * array->contents.item_size;
        // Wrapped memory is there already, on its own side.
        const bool on_gpu = array->is_wrapped && array->home > STARPU_MAIN_RAM;
        job->bytes[SW_SIDE_CPU] += sw_array_is_resident(array, STARPU_MAIN_RAM) ? 0 : bytes;
        job->bytes[SW_SIDE_CUDA] += on_gpu || array->in_place ? 0 : bytes;
    }

    for (unsigned id = 0; id < sw_worker_count; id++)
        if (sw_job_suits(job, &sw_workers[id]))
            return SW_OK;
    const sw_phrase label = sw_label_phrase(&task->names->label);
    if (!job->placement.allowed[SW_SIDE_CPU] && !job->placement.allowed[SW_SIDE_CUDA])
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: it has no implementation for its queue's policy",
                       label.text);
    return SW_FAIL(SW_ERROR_MEMORY, "%s: it needs %zu bytes at once, which fit on no device that it may use",
                   label.text, job->bytes[job->placement.allowed[SW_SIDE_CPU] ? SW_SIDE_CPU : SW_SIDE_CUDA]);
}

static void on_ready(void *task)
{
    sw_job_estimate(&((sw_task *)task)->job);
}

/* StarPU calls this before it releases the task's successors. */
static void on_finished(void *argument)
{
    sw_task *task = argument;
    sw_job *job = &task->job;
    bool touches_marks = false;
    for (uint32_t s = 0; s < job->slot_count; s++)
        touches_marks |= job->arrays[s].contents->marked;
    sw_job_finish(job);
    if (touches_marks || job->failed) {
        sw_ledger_lock();
        sw_task_update_failures(task);
        sw_ledger_unlock();
    }
    const sw_observer *observer = sw_current_observer;
    if (observer)
        observer->job_finished(job);
}

/* And this last, when no scheduler hook will look at the job again. */
static void on_ended(void *argument)
{
    sw_task *task = argument;
    sw_ledger_lock();
    if (task->failure)
        sw_queue_note_failure(task->entry.queue, task->failure, task->entry.sequence);
    sw_ledger_remove(&task->entry);
    sw_ledger_unlock();
    sw_failure_release(task->failure);
    for (uint32_t s = 0; s < task->job.slot_count; s++)
        sw_array_unreference(sw_array_of(task->job.arrays[s].contents));
    free(task);
    sw_busy_end();
}

/* A task that only one worker can run goes straight to it. So does a GPU-only task under work stealing:
 * there every idle CPU worker would lock the GPU's queue and search it, in vain, starving the GPU's driver.
 */
static void direct(struct starpu_task *starpu, const sw_job *job)
{
    static unsigned turn;
    unsigned suited[STARPU_NMAXWORKERS];
    unsigned count = 0;
    starpu->where = 0;
    for (unsigned id = 0; id < sw_worker_count; id++) {
        if (sw_job_suits(job, &sw_workers[id])) {
            suited[count++] = id;
            starpu->where |= sw_workers[id].side == SW_SIDE_CPU ? STARPU_CPU : STARPU_CUDA;
        }
    }
    if (count == 1 || (count > 1 && sw_the_engine.steals && starpu->where == STARPU_CUDA)) {
        starpu->execute_on_a_specific_worker = 1;
        starpu->workerid = suited[turn++ % count];
    }
}

static void attach_data(struct starpu_task *starpu, const sw_task *task, const starpu_data_handle_t *handles)
{
    const sw_job *job = &task->job;
    starpu->nbuffers = (int)job->slot_count + job->has_scratch;
    int room = 0;
    if (starpu->nbuffers > STARPU_NMAXBUFS)
        starpu_task_insert_data_make_room(starpu->cl, starpu, &room, 0, starpu->nbuffers);
    for (uint32_t s = 0; s < job->slot_count; s++) {
        sw_array *array = sw_array_of(job->arrays[s].contents);
        sw_array_retain(array);
        STARPU_TASK_SET_HANDLE(starpu, handles ? handles[s] : array->handle, s);
        STARPU_TASK_SET_MODE(starpu, sw_starpu_mode(job->arrays[s].access), s);
    }
    if (job->has_scratch) {
        const size_t bytes = sw_max(task->scratch[SW_SIDE_CPU], task->scratch[SW_SIDE_CUDA]);
        STARPU_TASK_SET_HANDLE(starpu, sw_scratch_handle(bytes), job->slot_count);
        STARPU_TASK_SET_MODE(starpu, STARPU_SCRATCH, job->slot_count);
    }
}

void sw_task_submit(sw_task *task, sw_queue *queue, const starpu_data_handle_t *handles)
{
    sw_job *job = &task->job;
    sw_busy_begin();
    if (sw_current_observer)
        task->submitted = starpu_timing_now();
    struct starpu_task *starpu = starpu_task_create();
    starpu->cl = &job->steps->codelet->starpu;
    starpu->cl_arg = job;
    starpu->priority = queue->priority;
    starpu->prologue_callback_func = on_ready;
    starpu->epilogue_callback_func = on_finished;
    starpu->callback_func = on_ended;
    starpu->prologue_callback_arg = starpu->epilogue_callback_arg = starpu->callback_arg = task;
    direct(starpu, job);
    attach_data(starpu, task, handles);

    task->entry = (sw_entry){
        .kind = SW_ENTRY_TASK, .queue = queue, .arrays = job->arrays, .array_count = job->slot_count};
    sw_ledger_lock();
    sw_ledger_add(&task->entry);
    for (const sw_link *link = queue->gates.next; link != &queue->gates; link = link->next)
        starpu_task_declare_deps_array(starpu, 1, &SW_CONTAINER(link, sw_gate, in_gates)->marker->opening);
    sw_ledger_unlock();
    const int refused = starpu_task_submit(starpu);
    STARPU_ASSERT(!refused); // sw_task_check_fit() has found a worker
}
