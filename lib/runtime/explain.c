#include "lib/runtime/explain.h"

#include "lib/runtime/kernel_faults.h"

#include <inttypes.h>

static uint32_t find_view(const sw_step *step, unsigned flags, int rule)
{
    uint32_t v = 0;
    while (v < step->view_count && !(sw_views(step)[v].flags & flags) && sw_views(step)[v].rule != rule)
        v++;
    return v;
}

sw_failure *sw_explain_halt(const sw_step *step, const sw_step_names *names, uint64_t kept)
{
    const sw_view *view = &sw_views(step)[step->halt_view];
    const sw_phrase label = sw_label_phrase(&names->label);
    const sw_phrase name = sw_operand_phrase(names->operands[step->halt_view]);
    if (step->halt == SW_HALT_SUBSCRIPT)
        return sw_explain_reach(step, &names->label, names->operands[step->halt_view].noun);
    if (step->halt == SW_HALT_CAPACITY)
        return sw_failure_create(
            SW_ERROR_CAPACITY, NULL,
            "%s: %s is too small: the result has %" PRIu64 " items, but its capacity is %" PRIu64, label.text,
            name.text, sw_rule_length(view, step->count, kept), view->capacity);
    if (!sw_rule_keeps_length(view->rule))
        return sw_failure_create(SW_ERROR_LENGTH, NULL,
                                 "%s: %s would take length %" PRIu64 ", but has a shape of %" PRIu64 " items",
                                 label.text, name.text, sw_rule_length(view, step->count, kept),
                                 view->length);
    if (view->rule == SW_RULE_RANGE)
        return sw_failure_create(SW_ERROR_LENGTH, NULL,
                                 "%s: the range has %" PRIu64 " items from item %" PRIu64
                                 " on, but %s has length %" PRIu64,
                                 label.text, step->count, view->parameter, name.text, view->length);
    const uint32_t counted = find_view(step, 0, SW_RULE_COUNT);
    if (counted < step->view_count && view->parameter == 1)
        return sw_failure_create(
            SW_ERROR_LENGTH, NULL, "%s: %s has length %" PRIu64 ", but %s has length %" PRIu64, label.text,
            name.text, view->length, sw_operand_phrase(names->operands[counted]).text, step->count);
    return sw_failure_create(SW_ERROR_LENGTH, NULL,
                             "%s: %s has length %" PRIu64 ", but must have length %" PRIu64, label.text,
                             name.text, view->length, step->count * view->parameter);
}

/* The entry as the user stored it. */
static sw_phrase stored_index(const sw_view *list, uint64_t loaded)
{
    const uint64_t value = loaded + sw_index_base(list);
    const bool wide = list->scalar_size == sizeof(uint64_t);
    sw_phrase phrase;
    if (list->flags & SW_VIEW_SIGNED)
        snprintf(phrase.text, sizeof phrase.text, "%" PRId64, wide ? (int64_t)value : (int32_t)value);
    else
        snprintf(phrase.text, sizeof phrase.text, "%" PRIu64, wide ? value : (uint32_t)value);
    return phrase;
}

static sw_failure *explain_fault(const sw_step *step, const sw_step_names *names, const sw_outcome *outcome)
{
    uint64_t loaded = 0;
    for (int word = 0; word < SW_FAULT_WORDS - 1; word++)
        loaded |= (~outcome->fault[word] & SW_FAULT_NO_ARRAY) << (word * SW_FAULT_BITS);
    const uint32_t target = ~outcome->fault[SW_FAULT_WORDS - 1] & SW_FAULT_NO_ARRAY;
    const uint32_t v = find_view(step, SW_VIEW_INDEXES, -1);
    if (v == step->view_count)
        return sw_explain_kernel_fault(step, &names->label, ~outcome->fault[0] >> SW_FAULT_BITS, loaded,
                                       target);
    const sw_view *list = &sw_views(step)[v];
    const uint64_t position = (~outcome->fault[0] >> SW_FAULT_BITS) + sw_index_base(list);
    const sw_phrase label = sw_label_phrase(&names->label);
    const char *noun = names->operands[v].noun;
    const char *base = sw_index_base(list) ? ", counted from 1" : "";

    if (target == SW_FAULT_NO_ARRAY) {
        int listed = 0;
        for (uint32_t other = 0; other < step->view_count; other++)
            listed += names->operands[other].number >= 0;
        return sw_failure_create(SW_ERROR_INDEX, NULL,
                                 "%s: %s[%" PRIu64 "] names array %s, but there are %d arrays%s", label.text,
                                 noun, position, stored_index(list, loaded).text, listed, base);
    }
    sw_operand_name indexed = names->operands[target];
    if (indexed.number >= 0)
        indexed.number += (int)sw_index_base(list);
    return sw_failure_create(
        SW_ERROR_INDEX, NULL, "%s: %s[%" PRIu64 "] %s %s, but %s has %" PRIu64 " items%s", label.text, noun,
        position, list->item_size == list->scalar_size ? "is" : "has index", stored_index(list, loaded).text,
        sw_operand_phrase(indexed).text, sw_views(step)[target].length, base);
}

static sw_array *array_of_view(const sw_job *job, const sw_view *view)
{
    return sw_array_of(job->arrays[view->slot].contents);
}

static sw_failure *explain_missing(const sw_job *job, const sw_step *step, const sw_step_names *names)
{
    const sw_phrase label = sw_label_phrase(&names->label);
    for (uint32_t v = 0; v < step->view_count; v++) {
        const uint32_t slot = sw_views(step)[v].slot;
        const sw_job_array *array = &job->arrays[slot];
        if (!job->batch.slots[slot].missing)
            continue;
        const sw_phrase name = sw_operand_phrase(names->operands[v]);
        if (array->lost)
            return sw_failure_create(SW_ERROR_MEMORY, NULL,
                                     "%s: the items of %s were lost when memory or the disk failed",
                                     label.text, name.text);
        return sw_failure_create(SW_ERROR_MEMORY, NULL, "%s: cannot allocate %zu bytes for %s", label.text,
                                 (size_t)array->capacity * array->contents->item_size, name.text);
    }
    return sw_failure_create(SW_ERROR_MEMORY, NULL, "%s: cannot allocate %zu bytes for its scratch memory",
                             label.text, job->scratch);
}

static sw_failure *explain_step(const sw_job *job, const sw_batch_step *failed)
{
    const sw_step *step = sw_step_of(failed);
    const sw_step_names *names = sw_names_of(failed);
    const sw_phrase label = sw_label_phrase(&names->label);
    if (step->halt == SW_HALT_MARKED) {
        sw_failure *mark = array_of_view(job, &sw_views(step)[step->halt_view])->failure;
        sw_failure *cause = mark->cause ? mark->cause : mark;
        return sw_failure_create(cause->status, cause, "%s: skipped, because %s holds a failed result: %s",
                                 label.text, sw_operand_phrase(names->operands[step->halt_view]).text,
                                 cause->text);
    }
    if (failed->lacks_memory)
        return explain_missing(job, step, names);
    if (failed->gpu_error)
        return sw_failure_create(SW_ERROR_DEVICE, NULL, "%s: %s could not launch it: %s", label.text,
                                 sw_gpu.name, sw_gpu.error_text(failed->gpu_error));
    if (step->halt != SW_HALT_NONE)
        return sw_explain_halt(step, names, failed->outcome.kept);
    if (failed->outcome.fault[0])
        return explain_fault(step, names, &failed->outcome);
    return sw_failure_create(SW_ERROR_TASK, NULL, "%s: its function returned %d", label.text,
                             failed->outcome.failure);
}

static void mark_outputs(const sw_job *job, const sw_batch_step *done, sw_failure *failure)
{
    const sw_step *step = sw_step_of(done);
    for (const sw_view *view = sw_views(step); view < sw_views(step) + step->view_count; view++) {
        if (!(view->flags & SW_VIEW_WRITE) || (!failure && (view->flags & SW_VIEW_KEEPS_MARK)))
            continue;
        sw_array *array = array_of_view(job, view);
        const bool overwrites = !(view->flags & SW_VIEW_READ);
        const uint64_t wanted =
            view->rank ? view->length : sw_rule_length(view, step->count, done->outcome.kept);
        // Skipped appends add up, so that one larger capacity serves the whole repeated batch.
        const bool adds_up = view->rule == SW_RULE_APPEND && array->needed_capacity > 0;
        array->needed_capacity = !failure                  ? 0
                                 : adds_up                 ? array->needed_capacity + step->count
                                 : wanted > view->capacity ? wanted
                                 : overwrites              ? 0
                                                           : array->needed_capacity;
        array->intact = overwrites ? 0 : sw_min(view->length, array->failure ? array->intact : UINT64_MAX);
        sw_failure_retain(failure);
        sw_failure_release(array->failure);
        array->failure = failure;
    }
}

void sw_task_settle_marks(sw_batch *batch, const sw_batch_step *done)
{
    const sw_job *job = SW_CONTAINER(batch, sw_job, batch);
    const sw_request *request = &sw_task_of(job)->request;
    const sw_step_names *names = sw_names_of(done);
    sw_pending_lock();
    sw_failure *failure = sw_step_failed(sw_step_of(done), &done->outcome) ? explain_step(job, done) : NULL;
    mark_outputs(job, done, failure);
    if (failure)
        sw_failures_add(&request->queue->failures, failure,
                        (sw_position){request->sequence, names->number, names->reports});
    sw_failure_release(failure);
    sw_pending_unlock();
}
