#include "codelets/shared/kernel/audit.h"

#include "codelets/base/length_rules.h"
#include "codelets/base/team.h"
#include "codelets/shared/kernel/faults.h"
#include "codelets/shared/kernel/state.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* An output starts as these bytes, so that writes through pointers show too. */
    POISON = 0xA5,
    /* Fewer could well be a result. */
    LEAST_POISON = 4
};

typedef struct item_history {
    uint64_t writer : 63; /* the latest one's position */
    uint64_t is_due : 1;
} item_history;

typedef struct audited_array {
    const sw_view *view; /* NULL unless the kernel may write it */
    uint64_t length;
    bool is_poisoned;
    item_history *items;
    uint8_t *written; /* a bit for each byte, since iterations may share an item's members */
} audited_array;

typedef struct audit {
    const sw_kernel *kernel;
    const sw_step *step;
    audited_array arrays[SW_MAX_PARAMETERS];
} audit;

static _Thread_local audit *current;

static uint32_t target_of(const sw_kernel *kernel, int parameter, uint32_t kind)
{
    return SW_FAULT_ARRAY(parameter, kernel->kind == SW_KERNEL_SETTER) + kind;
}

static bool is_written(const audited_array *array, uint64_t byte)
{
    return array->written[byte / CHAR_BIT] >> byte % CHAR_BIT & 1;
}

void sw_audit_begin(const sw_call *call, const sw_step *step)
{
    if (!call->kernel || !sw_state_of(call->kernel)->checks_all)
        return;
    current = calloc(1, sizeof *current);
    bool complete = current != NULL;
    if (current)
        *current = (audit){.kernel = call->kernel, .step = step};
    for (int p = 0; complete && call->kernel->parameters[p].kind; p++) {
        const sw_parameter_kind kind = call->kernel->parameters[p].kind;
        if (kind != SW_PARAMETER_OUT && kind != SW_PARAMETER_INOUT)
            continue;
        const sw_view *view = &sw_views(step)[call->first_view + sw_views_before(call->kernel, p)];
        const uint64_t length = (uint64_t)sw_bound_length(view, step->count);
        audited_array *array = &current->arrays[p];
        *array = (audited_array){view, length, !(view->flags & SW_VIEW_READ),
                                 calloc(length + 1, sizeof *array->items),
                                 calloc(length * view->item_size / CHAR_BIT + 1, 1)};
        complete = array->items && array->written;
        if (array->is_poisoned && length > 0)
            memset(view->data, POISON, sw_min(length, step->count) * view->item_size);
        array->length = complete ? length : 0;
    }
    if (!complete)
        sw_report_index(step, 0, 0, target_of(call->kernel, 0, SW_FAULT_NO_MEMORY));
}

void sw_audit_note_write(int parameter, uint64_t position, uint64_t offset, uint64_t size)
{
    const audited_array *array = current ? &current->arrays[parameter] : NULL;
    if (!array || !array->view || offset / array->view->item_size >= array->length)
        return;
    const uint64_t number = offset / array->view->item_size;
    item_history *item = &array->items[number];
    item->is_due |= size == 0;
    size = sw_min(size, (number + 1) * array->view->item_size - offset);
    for (uint64_t byte = offset; byte < offset + size; byte++) {
        if (is_written(array, byte) && item->writer != position)
            sw_fault_(number, target_of(current->kernel, parameter, SW_FAULT_WRITTEN_TWICE));
        array->written[byte / CHAR_BIT] |= (uint8_t)(1U << byte % CHAR_BIT);
    }
    if (size > 0)
        item->writer = position;
}

static bool is_untouched(const audited_array *array, uint64_t offset, uint64_t size)
{
    for (uint64_t byte = offset; byte < offset + size; byte++)
        if (is_written(array, byte) ||
            (array->is_poisoned && ((const uint8_t *)array->view->data)[byte] != POISON))
            return false;
    return true;
}

/* Each scalar of an item must be written, but a struct may have padding. */
static void find_unwritten(const audit *done, int parameter)
{
    const audited_array *array = &done->arrays[parameter];
    const sw_view *view = array->view;
    const uint64_t unit = done->kernel->parameters[parameter].scalar ? view->scalar_size : view->item_size;
    if (sw_state_of(done->kernel)->subscripts.arrays[parameter].escapes &&
        (!array->is_poisoned || unit < LEAST_POISON))
        return;
    const uint64_t length =
        view->rule == SW_RULE_KEPT ? sw_min(done->step->outcome->kept, array->length) : array->length;
    for (uint64_t offset = 0; offset < length * view->item_size; offset += unit) {
        const uint64_t number = offset / view->item_size;
        if ((array->is_poisoned || array->items[number].is_due) && is_untouched(array, offset, unit)) {
            sw_report_index(done->step, 0, number, target_of(done->kernel, parameter, SW_FAULT_UNWRITTEN));
            return;
        }
    }
}

void sw_audit_end(void)
{
    audit *done = current;
    if (!done)
        return;
    current = NULL;
    // A filter stops calling its setter when an output is full.
    const bool is_whole = sw_step_overflow(done->step, done->step->outcome) == done->step->view_count;
    for (int p = 0; done->kernel->parameters[p].kind; p++) {
        if (done->kernel->parameters[p].kind == SW_PARAMETER_OUT && is_whole &&
            !done->step->outcome->fault[0])
            find_unwritten(done, p);
        free(done->arrays[p].items);
        free(done->arrays[p].written);
    }
    free(done);
}
