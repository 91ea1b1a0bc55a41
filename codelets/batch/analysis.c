#include "codelets/batch/analysis.h"

#include "codelets/base/dependencies.h"

#include <math.h>

/* First estimates, in microseconds. */
static const double kernel_time = 1.5;
static const double filter_time = 8;

/* An array, as the steps so far have left it. */
typedef struct history {
    bool written;
    bool uncertain; /* its length is one that only the GPU will know */
    uint32_t writer;
    uint32_t writer_view;
    const sw_data_use *latest;
} history;

static void add_all(sw_step_set *set, const sw_step_set *other)
{
    for (size_t word = 0; word < SW_GROUP_MOST_STEPS / 64; word++)
        set->bits[word] |= other->bits[word];
}

static void drop_implied_edges(sw_group *group, uint32_t index)
{
    sw_member *member = &group->members[index];
    sw_step_set direct = {0};
    for (uint32_t before = index; before-- > 0;) {
        if (!sw_step_set_has(&member->follows, before) || sw_step_set_has(&member->ancestors, before))
            continue;
        sw_step_set_add(&direct, before);
        sw_step_set_add(&member->ancestors, before);
        add_all(&member->ancestors, &group->members[before].ancestors);
        member->latency = fmax(member->latency, group->members[before].latency);
        member->depth = (uint32_t)sw_max(member->depth, group->members[before].depth + 1);
    }
    member->follows = direct;
}

/* Returns whether the step is late. */
static bool link_step(sw_group *group, uint32_t index, const sw_step *step, history *arrays, sw_data_use *use)
{
    sw_member *member = &group->members[index];
    bool late = false;
    for (const sw_view *view = sw_views(step); view < sw_views(step) + step->view_count; view++, use++) {
        history *array = &arrays[view->slot];
        late |= array->uncertain;
        member->filters |= sw_rule_is_dynamic(view->rule);
        *use = (sw_data_use){
            .task = index, .reads = view->flags & SW_VIEW_READ, .writes = view->flags & SW_VIEW_WRITE};
        sw_data_use_append(&array->latest, use);
        for (const sw_data_use *before = NULL; (before = sw_next_dependency(use, before));)
            sw_step_set_add(&member->follows, (uint32_t)before->task);
        if (array->written && (view->flags & SW_VIEW_READ)) {
            sw_step_set_add(&member->reads, array->writer);
            add_all(&member->reads, &group->members[array->writer].reads);
        }
    }
    drop_implied_edges(group, index);
    return late;
}

/* Whether all the step's lengths are known by the time that the kernel before step `planner` has run. */
static bool can_be_planned_at(const sw_group *group, uint32_t planner, const sw_step *step,
                              const history *arrays)
{
    const sw_member *leader = &group->members[planner];
    bool known = leader->plans.count > 0 && leader->plans.count < SW_MOST_PLANNED_TOGETHER;
    for (uint32_t v = 0; v < step->view_count && known; v++) {
        const history *array = &arrays[sw_views(step)[v].slot];
        const sw_member *writer = &group->members[array->writer];
        if (array->uncertain)
            known = writer->filters
                        ? sw_step_set_has(&leader->ancestors, array->writer)
                        : writer->planner == planner || sw_step_set_has(&leader->ancestors, writer->planner);
    }
    return known;
}

/* Each planning kernel delays the steps behind it, so a step joins an earlier one where it can. */
static bool plan_late(sw_group *group, uint32_t index, const sw_step *step, const history *arrays)
{
    sw_member *member = &group->members[index];
    member->sources = calloc(step->view_count, sizeof *member->sources);
    if (!member->sources)
        return false;
    group->table_bytes += sw_align_up(step->view_count * sizeof *member->sources, SW_TABLE_ALIGNMENT);
    for (uint32_t v = 0; v < step->view_count; v++) {
        const history *array = &arrays[sw_views(step)[v].slot];
        const sw_member *writer = &group->members[array->writer];
        if (array->uncertain)
            member->sources[v] = (sw_source){writer->offset, array->writer_view, writer->filters};
    }
    while (member->planner < index && !(sw_step_set_has(&member->ancestors, member->planner) &&
                                        can_be_planned_at(group, member->planner, step, arrays)))
        member->planner++;
    sw_late_steps *plans = &group->members[member->planner].plans;
    plans->offsets[plans->count++] = member->offset;
    return true;
}

/* Every output of a filter is uncertain, so that its readers look at whether the filter's results fit. */
static void note_accesses(const sw_member *member, uint32_t index, const sw_step *step, history *arrays)
{
    const sw_view *views = sw_views(step);
    bool count_is_uncertain = false;
    for (uint32_t v = 0; v < step->view_count; v++)
        count_is_uncertain |= views[v].rule == SW_RULE_COUNT && arrays[views[v].slot].uncertain;
    for (uint32_t v = 0; v < step->view_count; v++) {
        history *array = &arrays[views[v].slot];
        const bool uncertain = member->filters || array->uncertain ||
                               (count_is_uncertain && !sw_rule_keeps_length(views[v].rule));
        if (views[v].flags & SW_VIEW_WRITE)
            *array = (history){.written = true,
                               .uncertain = uncertain,
                               .writer = index,
                               .writer_view = v,
                               .latest = array->latest};
    }
}

bool sw_group_analyse(sw_group *group, const sw_job *job)
{
    size_t views = 1;
    for (uint32_t i = 0; i < job->step_count; i++)
        views += job->steps[i].step->view_count;
    sw_data_use *uses = calloc(views, sizeof *uses);
    sw_data_use *next_use = uses;
    history *arrays = calloc(job->slot_count, sizeof *arrays);
    bool complete = arrays && uses;
    group->table_bytes = group->outcome_bytes =
        sw_align_up(job->step_count * sizeof(sw_outcome), SW_TABLE_ALIGNMENT);
    for (uint32_t i = 0; i < job->step_count && complete; i++) {
        const sw_step *step = job->steps[i].step;
        group->members[i].offset = (uint32_t)group->table_bytes;
        group->table_bytes += sw_align_up(step->size, SW_TABLE_ALIGNMENT);
        complete = !link_step(group, i, step, arrays, next_use) || plan_late(group, i, step, arrays);
        next_use += step->view_count;
        sw_member *member = &group->members[i];
        note_accesses(member, i, step, arrays);
        member->latency +=
            (member->filters ? filter_time : kernel_time) + (member->plans.count ? kernel_time : 0);
        group->latency = fmax(group->latency, member->latency);
    }
    free(arrays);
    free(uses);
    return complete;
}
