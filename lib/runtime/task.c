#include "lib/runtime/task.h"

#include "lib/runtime/handle.h"

enum {
    /* Their handles take 1.4 GB. */
    MOST_ARRAYS = 1 << 16
};

uint32_t sw_job_slot_of(sw_job *job, sw_array *array)
{
    // The array's note is right only if the slot that it names points back.
    if (array->slot < job->slot_count && job->arrays[array->slot].contents == &array->contents)
        return array->slot;
    array->slot = job->slot_count++;
    job->arrays[array->slot] = (sw_job_array){.contents = &array->contents};
    job->slots[array->slot] = (sw_slot){.length = array->capacity, .capacity = array->capacity};
    return array->slot;
}

static void fill_step(sw_task *task, const sw_op *op, sw_operand_name *operands, bool planned)
{
    sw_job *job = &task->job;
    sw_step *step = job->steps->step;
    sw_view *views = (sw_view *)(step + 1);
    for (uint32_t v = 0; v < op->operand_count; v++) {
        views[v] = op->operands[v].view;
        sw_array *array = op->operands[v].array;
        views[v].slot = sw_job_slot_of(job, array);
        if (planned && array->length_is_planned)
            job->slots[views[v].slot].length = array->planned_length;
        if (planned && !array->exposed)
            job->slots[views[v].slot].facts = array->planned_facts;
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
    if (job->placement.allowed[SW_SIDE_GPU] && sw_step_is_resident(only->step))
        only->scratch_offset = sw_align_up(only->step->size, SW_SCRATCH_ALIGNMENT);
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++) {
        if (!job->placement.allowed[side])
            continue;
        task->scratch[side] =
            only->scratch_offset + (only->codelet->scratch ? only->codelet->scratch(only->step, side) : 0);
        job->work[side] = sw_step_work(only->codelet, only->step, side);
    }
}

static sw_task *create(const sw_op *op, const sw_placement *placement, bool planned, size_t rank)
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
    block->step =
        (sw_job_step){.step = step, .codelet = op->codelet, .model = model, .requested = op->tuning};
    block->names = (sw_step_names){.label = op->label, .operands = operands, .rank = rank};
    block->task = (sw_task){.job = {.steps = &block->step,
                                    .slots = slots,
                                    .arrays = arrays,
                                    .step_count = 1,
                                    .placement = *placement,
                                    .model = model},
                            .names = &block->names,
                            .after_queue = op->after_queue,
                            .dispose = free};
    fill_step(&block->task, op, operands, planned);
    size_up(&block->task);
    return &block->task;
}

sw_task *sw_task_create(const sw_op *op)
{
    const sw_placement placement = sw_op_placement(op);
    return create(op, &placement, true, 0);
}

sw_task *sw_task_create_recorded(const sw_op *op, const sw_placement *placement, size_t rank)
{
    return create(op, placement, false, rank);
}

sw_status sw_task_check_fit(sw_task *task)
{
    sw_job *job = &task->job;
    const uint32_t most = job->group ? SW_MOST_BUFFERS - 1 : MOST_ARRAYS;
    if (job->slot_count > most)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: it uses %u different arrays, but at most %u are allowed",
                       sw_label_phrase(&task->names->label).text, job->slot_count, most);
    const int error = task->after_queue ? sw_callback_reserve() : 0;
    if (error)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: cannot start a thread: %s",
                       sw_label_phrase(&task->names->label).text, strerror(error));
    const size_t scratch = sw_scratch_size(sw_max(task->scratch[SW_SIDE_CPU], task->scratch[SW_SIDE_GPU]));
    job->has_scratch = scratch > 0;
    job->bytes[SW_SIDE_CPU] = job->bytes[SW_SIDE_GPU] = scratch;
    for (uint32_t s = 0; s < job->slot_count; s++) {
        const sw_array *array = sw_array_of(job->arrays[s].contents);
        const size_t bytes = job->slots[s].capacity * array->contents.item_size;
        // Wrapped memory is there already, on its own side.
        const bool on_gpu = array->is_wrapped && array->home > STARPU_MAIN_RAM;
        job->bytes[SW_SIDE_CPU] += sw_array_lies_on(array, STARPU_MAIN_RAM) ? 0 : bytes;
        job->bytes[SW_SIDE_GPU] += on_gpu || array->in_place ? 0 : bytes;
    }

    for (unsigned id = 0; id < sw_worker_count; id++)
        if (sw_job_suits(job, &sw_workers[id]))
            return SW_OK;
    const sw_phrase label = sw_label_phrase(&task->names->label);
    if (!job->placement.allowed[SW_SIDE_CPU] && !job->placement.allowed[SW_SIDE_GPU])
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: it has no implementation for its queue's policy",
                       label.text);
    return SW_FAIL(SW_ERROR_MEMORY, "%s: it needs %zu bytes at once, which fit on no device that it may use",
                   label.text, job->bytes[job->placement.allowed[SW_SIDE_CPU] ? SW_SIDE_CPU : SW_SIDE_GPU]);
}
