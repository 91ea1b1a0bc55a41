#include "lib/runtime/encode.h"

#include "codelets/base/hash.h"
#include "codelets/fusion/member.h"
#include "codelets/shared/kernel/state.h"
#include "lib/runtime/callback.h"
#include "lib/runtime/handle.h"

enum {
    /* Their handles take 1.4 GB. */
    MOST_ARRAYS = 1 << 16
};

static uint32_t slot_of(sw_steps *steps, sw_array *array)
{
    // The array's note is right only if the slot that it names points back.
    if (array->slot < steps->array_count && sw_steps_array(steps, array->slot) == array)
        return array->slot;
    array->slot = steps->array_count++;
    steps->arrays[array->slot] =
        (sw_job_array){.contents = &array->contents, .capacity = array->capacity, .exposed = array->exposed};
    return array->slot;
}

static void add_views(sw_steps *steps, const sw_op *op)
{
    sw_batch_step *batched = steps->first;
    sw_view *views = (sw_view *)(sw_step_of(batched) + 1);
    sw_step_names *names = sw_names_of(batched);
    for (uint32_t v = 0; v < op->operand_count; v++) {
        const sw_op_operand *operand = &op->operands[v];
        const uint32_t slot = slot_of(steps, operand->array);
        views[v] = operand->view;
        views[v].slot = slot;
        names->operands[v] = operand->name;
        steps->arrays[slot].access |= operand->view.flags & (SW_VIEW_READ | SW_VIEW_WRITE);
        steps->stands_alone |= operand->array->exposed;
        batched->may_fail |= (operand->view.flags & SW_VIEW_INDEXES) != 0;
    }
}

static bool may_fail(const sw_kernel *kernel)
{
    return kernel && sw_state_of(kernel)->may_fault;
}

static uint64_t signature_of(const sw_op *op)
{
    const sw_tuning *tuning = &op->tuning;
    uint64_t hash = sw_hash((uintptr_t)op->codelet, (uint64_t)tuning->grid << 32 | tuning->block);
    hash = sw_hash(hash, (uint64_t)tuning->threads << 32 ^ tuning->grain);
    hash = sw_hash(sw_hash(hash, op->count), op->values_size);
    for (const sw_op_operand *operand = op->operands; operand < op->operands + op->operand_count; operand++) {
        const sw_view *view = &operand->view;
        hash = sw_hash(hash,
                       operand->array->id << 24 | (uint64_t)view->rank << 16 | view->rule << 8 | view->flags);
        hash = sw_hash(hash, operand->array->capacity ^ view->parameter << 24);
    }
    for (const sw_op_value_piece *piece = op->pieces; piece < op->pieces + op->piece_count; piece++)
        if (!piece->origin)
            hash = sw_hash_bytes(hash, piece->data, piece->size);
    return hash;
}

static void add_values(sw_step *step, const sw_op *op)
{
    char *values = (char *)sw_values(step);
    // The padding too, since steps are compared by their bytes.
    char *padding = (char *)(sw_views(step) + step->view_count);
    memset(padding, 0, (size_t)(values - padding) + op->values_size);
    for (const sw_op_value_piece *piece = op->pieces; piece < op->pieces + op->piece_count; piece++)
        memcpy(values + piece->offset, piece->data, piece->size);
}

void sw_steps_estimate(sw_steps *steps, sw_slot *slots)
{
    for (uint32_t s = 0; s < steps->array_count; s++) {
        const sw_array *array = sw_steps_array(steps, s);
        slots[s] =
            (sw_slot){.length = array->length_is_planned ? array->planned_length : array->contents.length,
                      .capacity = steps->arrays[s].capacity,
                      .facts = array->planned_facts};
    }
    steps->estimate = sw_estimate_steps(steps->first, steps->count, slots, &steps->placement);
}

/* Gives the step the greatest lengths that it can have, and finds its scratch memory for those. */
static void size_up(sw_steps *steps, sw_slot *slots, bool is_recorded)
{
    for (uint32_t s = 0; s < steps->array_count; s++) {
        const sw_array *array = sw_steps_array(steps, s);
        const bool is_known = (array->length_is_planned || array->rank) && !is_recorded;
        slots[s] = (sw_slot){.length = is_known ? array->planned_length : array->capacity,
                             .capacity = array->capacity,
                             .facts = array->exposed || is_recorded ? 0 : array->planned_facts};
    }
    sw_batch_step *batched = steps->first;
    sw_step *step = sw_step_of(batched);
    sw_step_begin(step, slots);
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++) {
        if (!steps->placement.allowed[side])
            continue;
        const size_t own = batched->codelet->scratch ? batched->codelet->scratch(step, side) : 0;
        steps->scratch =
            sw_max(steps->scratch, own + (side == SW_SIDE_GPU ? sw_step_scratch_offset(batched) : 0));
    }
    batched->needs_scratch = steps->scratch > 0;
}

sw_status sw_encode(const sw_op *op, const sw_placement *placement, bool is_recorded, sw_encoded *encoded)
{
    const size_t views = op->operand_count;
    const size_t step_size = sw_values_offset(op->operand_count) + op->values_size;
    const size_t size = sw_align_up(sizeof(sw_batch_step) + sw_align_up(step_size, _Alignof(sw_step_names)) +
                                        sizeof(sw_step_names) + views * sizeof(sw_operand_name),
                                    _Alignof(sw_batch_step));
    const size_t whole = size + views * (sizeof(sw_job_array) + sizeof(sw_slot));
    encoded->allocated = whole > sizeof encoded->room ? malloc(whole) : NULL;
    char *block = whole > sizeof encoded->room ? encoded->allocated : encoded->room;
    if (!block)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", sw_label_phrase(&op->label).text);

    sw_steps *steps = &encoded->steps;
    *steps = (sw_steps){.first = (sw_batch_step *)block,
                        .size = size,
                        .count = 1,
                        .arrays = (sw_job_array *)(block + size),
                        .placement = *placement,
                        .stands_alone = op->codelet->stands_alone,
                        .runs_function = op->codelet->stands_alone,
                        .after_queue = op->after_queue};
    *steps->first = (sw_batch_step){
        .codelet = op->codelet,
        .model = op->model ? op->model : &op->codelet->model,
        .size = (uint32_t)size,
        .may_fail = may_fail(op->label.calls[0].kernel) || may_fail(op->label.calls[1].kernel),
        .is_resident = step_size > SW_STEP_REF_WORDS * sizeof(uint64_t) && !op->carries_step,
        .requested = op->tuning};
    sw_step *step = sw_step_of(steps->first);
    *step = (sw_step){.count = op->count, .size = (uint32_t)step_size, .view_count = op->operand_count};
    sw_names_of(steps->first)->label = op->label;
    add_views(steps, op);
    add_values(step, op);
    if (steps->array_count > MOST_ARRAYS)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: it uses %u different arrays, but at most %u are allowed",
                       sw_label_phrase(&op->label).text, steps->array_count, MOST_ARRAYS);
    sw_slot *slots = (sw_slot *)(steps->arrays + views);
    size_up(steps, slots, is_recorded);
    steps->first->may_fuse_on_cpu = sw_may_fuse_on_cpu(op->codelet, step);
    if (placement->allowed[SW_SIDE_GPU] || steps->first->may_fuse_on_cpu)
        steps->first->signature = signature_of(op);

    bool is_planned = !is_recorded;
    for (uint32_t s = 0; s < steps->array_count; s++)
        is_planned &= sw_steps_array(steps, s)->length_is_planned;
    if (is_planned) {
        sw_estimate_step(&steps->estimate, steps->first, placement);
    } else {
        sw_steps_estimate(steps, slots);
        size_up(steps, slots, is_recorded);
    }
    return SW_OK;
}

sw_status sw_steps_check_fit(const sw_steps *steps)
{
    const sw_label *label = &sw_names_of(steps->first)->label;
    const int error = steps->after_queue ? sw_callback_reserve() : 0;
    if (error)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: cannot start a thread: %s", sw_label_phrase(label).text,
                       strerror(error));
    const size_t scratch = sw_scratch_size(steps->scratch);
    size_t bytes[SW_SIDE_COUNT] = {scratch, scratch};
    for (uint32_t s = 0; s < steps->array_count; s++)
        sw_job_array_add_bytes(&steps->arrays[s], bytes);
    const sw_placement *placement = &steps->placement;
    for (unsigned id = 0; id < sw_worker_count; id++)
        if (sw_worker_suits(&sw_workers[id], placement, bytes))
            return SW_OK;
    if (!placement->allowed[SW_SIDE_CPU] && !placement->allowed[SW_SIDE_GPU])
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: it has no implementation for its queue's policy",
                       sw_label_phrase(label).text);
    // A StarPU that the application started may give its only core to a GPU.
    if (!placement->allowed[SW_SIDE_GPU] && !sw_worker_find(SW_SIDE_CPU, -1))
        return steps->after_queue || steps->first->codelet->pass
                   ? SW_OK
                   : SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: it runs only on a CPU, and StarPU has no CPU worker",
                             sw_label_phrase(label).text);
    return SW_FAIL(SW_ERROR_MEMORY, "%s: it needs %zu bytes at once, which fit on no device that it may use",
                   sw_label_phrase(label).text,
                   bytes[placement->allowed[SW_SIDE_CPU] ? SW_SIDE_CPU : SW_SIDE_GPU]);
}
