#include "lib/profile/crossings.h"

#include <search.h>

enum {
    MOST_ARRAYS = 1 << 16
};

static int compare(const void *one, const void *other)
{
    const uintptr_t a = (uintptr_t)((const sw_crossing *)one)->row.memory;
    const uintptr_t b = (uintptr_t)((const sw_crossing *)other)->row.memory;
    return (a > b) - (a < b);
}

/* Adds it if it is new. NULL if there is no room. */
static sw_crossing *find(sw_crossings *all, const void *memory)
{
    const sw_crossing key = {.row.memory = memory, .label = SW_NO_LABEL};
    sw_crossing *const *found = tfind(&key, &all->tree, compare);
    if (found)
        return *found;
    sw_crossing *added = all->count < MOST_ARRAYS ? malloc(sizeof *added) : NULL;
    if (!added)
        return NULL;
    *added = key;
    if (!tsearch(added, &all->tree, compare)) {
        free(added);
        return NULL;
    }
    all->count++;
    return added;
}

static bool is_repeated(const sw_profile_array *row)
{
    return row->transfers_out > 1 || row->transfers_home > 1;
}

void sw_crossings_note_transfer(sw_crossings *all, const sw_transfer_report *report, double seconds)
{
    sw_crossing *crossing = report->wrapped ? find(all, report->wrapped) : NULL;
    if (!crossing || !SW_VECTOR_RESERVE(all->repeated, 1))
        return;
    sw_profile_array *row = &crossing->row;
    const bool was_repeated = is_repeated(row);
    ++*(report->goes_home ? &row->transfers_home : &row->transfers_out);
    row->bytes += report->bytes;
    row->seconds += seconds;
    if (!was_repeated && is_repeated(row))
        all->repeated.items[all->repeated.count++] = crossing;
}

/* A transfer is reported some time after it has ended, so the name cannot wait for it. */
void sw_crossings_note_use(sw_crossings *all, const sw_step_report *report, uint32_t label)
{
    const sw_job *job = &report->task->job;
    const sw_step *ran = sw_step_of(report->step);
    for (uint32_t v = 0; v < ran->view_count; v++) {
        const sw_array *array = sw_array_of(job->arrays[sw_views(ran)[v].slot].contents);
        if (!array->is_wrapped || sw_array_lies_on(array, (int)sw_workers[job->worker].node))
            continue;
        sw_crossing *crossing = find(all, array->wrapped);
        if (crossing && crossing->label == SW_NO_LABEL) {
            crossing->label = label;
            sw_name_copy(crossing->row.operand,
                         sw_operand_phrase(sw_names_of(report->step)->operands[v]).text);
        }
    }
}

void sw_crossings_free(sw_crossings *all)
{
    tdestroy(all->tree, free);
    free((void *)all->repeated.items);
}
