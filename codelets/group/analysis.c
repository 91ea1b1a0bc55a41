#include "codelets/group/analysis.h"

enum {
    TABLE_ALIGNMENT = 16,
    SCRATCH_ALIGNMENT = 256
};

/* An array, as the steps so far have left it. */
typedef struct history {
    bool written;
    bool uncertain; /* its length is one that only the GPU will know */
    uint32_t writer;
    uint32_t writer_view;
    sw_step_set readers; /* since that write */
} history;

static void add(sw_step_set *set, uint32_t step)
{
    set->bits[step / 64] |= 1ULL << step % 64;
}

static void add_all(sw_step_set *set, const sw_step_set *other)
{
    for (size_t word = 0; word < SW_GROUP_MOST_STEPS / 64; word++)
        set->bits[word] |= other->bits[word];
}

/* Returns whether the step is late. */
static bool link_step(sw_group *group, uint32_t index, const sw_step *step, const history *arrays)
{
    sw_member *member = &group->members[index];
    bool late = false;
    for (const sw_view *view = sw_views(step); view < sw_views(step) + step->view_count; view++) {
        const history *array = &arrays[view->slot];
        late |= array->uncertain;
        if (view->flags & SW_VIEW_WRITE)
            add_all(&member->follows, &array->readers);
        if (array->written)
            add(&member->follows, array->writer);
        if (array->written && (view->flags & SW_VIEW_READ)) {
            add(&member->reads, array->writer);
            add_all(&member->reads, &group->members[array->writer].reads);
        }
    }
    return late;
}

static bool find_sources(sw_group *group, sw_member *member, const sw_step *step, const history *arrays)
{
    member->sources = calloc(step->view_count, sizeof *member->sources);
    if (!member->sources)
        return false;
    member->sources_offset = (uint32_t)group->table_bytes;
    group->table_bytes += sw_align_up(step->view_count * sizeof *member->sources, TABLE_ALIGNMENT);
    for (uint32_t v = 0; v < step->view_count; v++) {
        const history *array = &arrays[sw_views(step)[v].slot];
        if (array->uncertain)
            member->sources[v] = (sw_source){group->members[array->writer].offset, array->writer_view};
    }
    return true;
}

/* Returns whether the step is uncertain. */
static bool note_accesses(uint32_t index, const sw_step *step, bool late, history *arrays)
{
    // Any output of a step that can still fail for want of room must be looked at on the GPU.
    bool uncertain = late;
    for (uint32_t v = 0; v < step->view_count; v++) {
        uncertain |= sw_rule_is_dynamic(sw_views(step)[v].rule);
        add(&arrays[sw_views(step)[v].slot].readers, index);
    }
    for (uint32_t v = 0; v < step->view_count; v++)
        if (sw_views(step)[v].flags & SW_VIEW_WRITE)
            arrays[sw_views(step)[v].slot] =
                (history){.written = true, .uncertain = uncertain, .writer = index, .writer_view = v};
    return uncertain;
}

static void drop_implied_edges(sw_group *group)
{
    sw_step_set ancestors[SW_GROUP_MOST_STEPS] = {0};
    for (uint32_t i = 0; i < group->step_count; i++) {
        sw_step_set direct = {0};
        for (uint32_t before = i; before-- > 0;) {
            if (!sw_step_set_has(&group->members[i].follows, before) ||
                sw_step_set_has(&ancestors[i], before))
                continue;
            add(&direct, before);
            add(&ancestors[i], before);
            add_all(&ancestors[i], &ancestors[before]);
        }
        group->members[i].follows = direct;
    }
}

static bool analyse(sw_group *group, const sw_job *job)
{
    history *arrays = calloc(job->slot_count, sizeof *arrays);
    bool complete = arrays != NULL;
    group->table_bytes = group->outcome_bytes =
        sw_align_up(job->step_count * sizeof(sw_outcome), TABLE_ALIGNMENT);
    for (uint32_t i = 0; i < job->step_count && complete; i++) {
        const sw_step *step = job->steps[i].step;
        group->members[i].offset = (uint32_t)group->table_bytes;
        group->table_bytes += sw_align_up(step->size, TABLE_ALIGNMENT);
        const bool late = link_step(group, i, step, arrays);
        complete = !late || find_sources(group, &group->members[i], step, arrays);
        group->members[i].uncertain = note_accesses(i, step, late, arrays);
    }
    free(arrays);
    drop_implied_edges(group);
    return complete;
}

sw_group *sw_group_create(sw_job *job, const size_t *scratch, size_t *total)
{
    sw_group *group = calloc(1, sizeof *group);
    if (!group)
        return NULL;
    group->members = calloc(job->step_count, sizeof *group->members);
    group->step_count = group->members ? job->step_count : 0;
    if (!group->members || !analyse(group, job)) {
        sw_group_destroy(group);
        return NULL;
    }
    // A CPU runs one step at a time, so they can share memory; a GPU runs independent ones together.
    const bool on_gpu = job->placement.allowed[SW_SIDE_CUDA];
    *total = on_gpu ? sw_align_up(group->table_bytes, SCRATCH_ALIGNMENT) : 0;
    for (uint32_t i = 0; i < job->step_count; i++) {
        job->steps[i].scratch_offset = on_gpu ? *total : 0;
        *total = sw_max(*total, job->steps[i].scratch_offset + sw_align_up(scratch[i], SCRATCH_ALIGNMENT));
    }
    return group;
}

double sw_group_setup_time(const sw_group *group)
{
    static const double per_graph = 200;
    static const double per_step = 10;
    return group->was_captured ? 0 : per_graph + per_step * group->step_count;
}

void sw_group_destroy(sw_group *group)
{
    if (!group)
        return;
#ifdef SW_WITH_CUDA
    for (size_t worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        sw_instance_destroy(group->instances[worker]);
#endif
    for (uint32_t i = 0; i < group->step_count; i++)
        free(group->members[i].sources);
    free(group->members);
    free(group);
}
