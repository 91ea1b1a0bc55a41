#include "codelets/batch/analysis.h"

#include "codelets/base/dependencies.h"

#include <stdlib.h>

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
    for (size_t word = 0; word < SW_MOST_REPLAYED_STEPS / 64; word++)
        set->bits[word] |= other->bits[word];
}

static void drop_implied_edges(sw_plan *plan, uint32_t index)
{
    sw_member *member = &plan->members[index];
    sw_step_set direct = {0};
    for (uint32_t before = index; before-- > 0;) {
        if (!sw_step_set_has(&member->follows, before) || sw_step_set_has(&member->ancestors, before))
            continue;
        sw_step_set_add(&direct, before);
        sw_step_set_add(&member->ancestors, before);
        add_all(&member->ancestors, &plan->members[before].ancestors);
    }
    member->follows = direct;
}

/* Returns whether the step is late. */
static bool link_step(sw_plan *plan, uint32_t index, const sw_step *step, history *arrays, sw_data_use *use)
{
    sw_member *member = &plan->members[index];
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
            add_all(&member->reads, &plan->members[array->writer].reads);
        }
    }
    drop_implied_edges(plan, index);
    return late;
}

/* Whether all the step's lengths are known by the time that the kernel before step `planner` has run. */
static bool can_be_planned_at(const sw_plan *plan, uint32_t planner, const sw_step *step,
                              const history *arrays)
{
    const sw_member *leader = &plan->members[planner];
    bool known = leader->plans.count > 0 && leader->plans.count < SW_MOST_PLANNED_TOGETHER;
    for (uint32_t v = 0; v < step->view_count && known; v++) {
        const history *array = &arrays[sw_views(step)[v].slot];
        const sw_member *writer = &plan->members[array->writer];
        if (array->uncertain)
            known = writer->filters
                        ? sw_step_set_has(&leader->ancestors, array->writer)
                        : writer->planner == planner || sw_step_set_has(&leader->ancestors, writer->planner);
    }
    return known;
}

/* Each planning kernel delays the steps behind it, so a step joins an earlier one where it can. */
static bool plan_late(sw_plan *plan, uint32_t index, const sw_step *step, const history *arrays)
{
    sw_member *member = &plan->members[index];
    member->sources = calloc(step->view_count, sizeof *member->sources);
    if (!member->sources)
        return false;
    plan->table_bytes += sw_align_up(step->view_count * sizeof *member->sources, SW_TABLE_ALIGNMENT);
    for (uint32_t v = 0; v < step->view_count; v++) {
        const history *array = &arrays[sw_views(step)[v].slot];
        const sw_member *writer = &plan->members[array->writer];
        if (array->uncertain)
            member->sources[v] = (sw_source){writer->offset, array->writer_view, writer->filters};
    }
    while (member->planner < index && !(sw_step_set_has(&member->ancestors, member->planner) &&
                                        can_be_planned_at(plan, member->planner, step, arrays)))
        member->planner++;
    sw_late_steps *plans = &plan->members[member->planner].plans;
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

void sw_step_widen(sw_step *step)
{
    sw_view *views = (sw_view *)(step + 1);
    step->halt = SW_HALT_NONE;
    for (sw_view *view = views; view < views + step->view_count; view++) {
        view->length = view->capacity;
        if (view->rule == SW_RULE_COUNT)
            step->count = view->capacity;
    }
}

/* Independent steps run side by side, so each has scratch memory of its own. */
static void reserve_scratch(sw_plan *plan, sw_member *member, const sw_batch_step *next)
{
    sw_step *step = sw_step_of(next);
    sw_step_widen(step);
    for (uint32_t v = 0; v < step->view_count; v++)
        ((sw_view *)(step + 1))[v].facts = 0;
    member->scratch_offset = plan->scratch_bytes;
    if (next->codelet->scratch)
        plan->scratch_bytes += sw_align_up(next->codelet->scratch(step, SW_SIDE_GPU), SW_SCRATCH_ALIGNMENT);
}

static bool analyse(sw_plan *plan, const sw_batch_step *next, history *arrays, sw_data_use *uses)
{
    for (uint32_t i = 0; i < plan->step_count; i++) {
        next = i > 0 ? next->next : next;
        const sw_step *step = sw_step_of(next);
        sw_member *member = &plan->members[i];
        member->offset = (uint32_t)plan->table_bytes;
        plan->table_bytes += sw_align_up(step->size, SW_TABLE_ALIGNMENT);
        if (link_step(plan, i, step, arrays, uses) && !plan_late(plan, i, step, arrays))
            return false;
        uses += step->view_count;
        note_accesses(member, i, step, arrays);
        reserve_scratch(plan, member, next);
        for (uint32_t before = 0; before < i; before++)
            if (sw_step_set_has(&member->reads, before))
                sw_step_set_add(&plan->members[before].dependants, i);
    }
    return true;
}

sw_plan *sw_plan_create(const sw_run *run, uint32_t slot_count)
{
    size_t views = 1;
    SW_FOR_EACH_STEP (next, run)
        views += sw_step_of(next)->view_count;
    sw_plan *plan = calloc(1, sizeof *plan + run->count * sizeof *plan->members);
    sw_data_use *uses = calloc(views, sizeof *uses);
    history *arrays = calloc(slot_count, sizeof *arrays);
    if (plan) {
        plan->step_count = run->count;
        plan->table_bytes = sw_table_steps_at(run->count);
    }
    const bool is_complete = plan && uses && arrays && analyse(plan, run->first, arrays, uses);
    free(arrays);
    free(uses);
    if (plan && !is_complete)
        sw_plan_destroy(plan);
    return is_complete ? plan : NULL;
}

/* The first member stands for them all. */
static void merge(sw_plan *plan, uint32_t first, uint32_t end)
{
    for (uint32_t step = first + 1; step < plan->step_count; step++) {
        for (uint32_t before = 0; before < step && before < end; before++) {
            if (!sw_step_set_has(&plan->members[step].follows, before))
                continue;
            if (step < end && before < first)
                sw_step_set_add(&plan->members[first].follows, before);
            else if (step >= end && before >= first)
                sw_step_set_add(&plan->members[step].follows, first);
        }
    }
}

void sw_plan_fuse(sw_plan *plan, const sw_grouping *grouping)
{
    for (uint32_t first = 0; first < plan->step_count; first++) {
        const sw_group *group = grouping->steps[first].starts;
        if (!group || group->trial.is_lost)
            continue;
        const uint32_t end = first + (uint32_t)group->layout.count;
        bool is_late = false;
        for (uint32_t step = first; step < end; step++)
            is_late |= plan->members[step].sources != NULL;
        if (is_late)
            continue;
        merge(plan, first, end);
        plan->members[first].group = group;
        plan->members[first].scratch_offset = plan->scratch_bytes;
        plan->scratch_bytes += sw_align_up(sw_fused_scratch(&group->layout), SW_SCRATCH_ALIGNMENT);
    }
}

void sw_plan_destroy(void *plan)
{
    sw_plan *old = plan;
    if (old->graph)
        sw_gpu_graphs.destroy(old->graph);
    for (uint32_t i = 0; i < old->step_count; i++)
        free(old->members[i].sources);
    free(old);
}
