#include "lib/graph/bundle.h"

#include "codelets/batch/group.h"

#include <math.h>

void sw_bundle_release(sw_bundle *bundle)
{
    if (!bundle || --bundle->references > 0)
        return;
    sw_job *job = &bundle->pattern.job;
    sw_group_destroy(job->group);
    for (uint32_t i = 0; i < job->step_count; i++)
        free(bundle->members[i]);
    free((void *)bundle->members);
    free(job->steps);
    free(job->slots);
    free(job->arrays);
    free((void *)bundle->pattern.names);
    free(bundle->patches);
    free(bundle);
}

/* Microseconds for one round. */
typedef struct round_time {
    double expected[SW_SIDE_COUNT];
    double best_on_cpu;
} round_time;

/* On a CPU each step has its own fixed cost, and its own choice between the leader and the team. */
static void add_time(const sw_job *job, const sw_model *model, const double bytes[], round_time *time)
{
    const int threads = sw_placement_threads(&job->placement);
    time->expected[SW_SIDE_CPU] += sw_model_predict(model, SW_SIDE_CPU, threads, bytes[SW_SIDE_CPU]);
    time->best_on_cpu += sw_model_best_case(model, SW_SIDE_CPU, threads, bytes[SW_SIDE_CPU]);
    time->expected[SW_SIDE_GPU] += sw_group_streaming_time(bytes[SW_SIDE_GPU]);
}

static void set_work(sw_bundle *bundle, const round_time *time)
{
    bundle->work[SW_SIDE_CPU] = time->expected[SW_SIDE_CPU];
    bundle->work[SW_SIDE_GPU] = time->expected[SW_SIDE_GPU] + sw_group_latency(bundle->pattern.job.group);
    bundle->model.inherited[SW_SIDE_CPU] =
        (float)fmax(0, 1 - time->best_on_cpu / time->expected[SW_SIDE_CPU]);
}

/* A filter is taken to keep as many items as its destination holds from before. */
static sw_outcome guess_outcome(const sw_step *step)
{
    sw_outcome guess = {.kept = step->count};
    for (const sw_view *view = sw_views(step); view < sw_views(step) + step->view_count; view++)
        if (view->rule == SW_RULE_KEPT)
            guess.kept = sw_min(guess.kept, view->length);
    return guess;
}

void sw_bundle_estimate(sw_bundle *bundle, sw_job *job)
{
    round_time time = {0};
    sw_job_load_slots(job);
    for (const sw_job_step *next = job->steps; next < job->steps + job->step_count; next++) {
        sw_step_begin(next->step, job->slots);
        double bytes[SW_SIDE_COUNT] = {0};
        for (sw_side side = 0; side < SW_SIDE_COUNT && !next->step->halt; side++)
            bytes[side] = sw_step_work(next->codelet, next->step, side);
        add_time(job, next->model, bytes, &time);
        const sw_outcome guess = guess_outcome(next->step);
        sw_step_end(next->step, &guess, job->slots);
    }
    set_work(bundle, &time);
}

static void add_member(sw_bundle *bundle, sw_task *member, const sw_node *node)
{
    sw_job *job = &bundle->pattern.job;
    ((sw_step_names *)bundle->pattern.names)[job->step_count] = *member->names;
    bundle->members[job->step_count] = member;
    job->steps[job->step_count++] = *member->job.steps;
    sw_step *step = member->job.steps->step;
    sw_view *views = (sw_view *)(step + 1);
    for (uint32_t v = 0; v < step->view_count; v++) {
        views[v].slot = sw_job_slot_of(job, node->op.operands[v].array);
        job->arrays[views[v].slot].access |= views[v].flags & (SW_VIEW_READ | SW_VIEW_WRITE);
    }
    for (size_t p = 0; p < node->patches.count; p++) {
        sw_patch patch = node->patches.items[p];
        patch.to = (char *)sw_values(step) + (patch.to - node->values);
        bundle->patches[bundle->patch_count++] = patch;
        bundle->patch_bytes += patch.size;
    }
}

/* An array that the group overwrites before any step reads it need not be fetched. */
static void spare_fetches(sw_job *job)
{
    for (uint32_t i = job->step_count; i-- > 0;) {
        const sw_step *step = job->steps[i].step;
        for (uint32_t v = 0; v < step->view_count; v++)
            if (!(sw_views(step)[v].flags & SW_VIEW_READ))
                job->arrays[sw_views(step)[v].slot].access = SW_VIEW_WRITE;
        for (uint32_t v = 0; v < step->view_count; v++)
            job->arrays[sw_views(step)[v].slot].access |= sw_views(step)[v].flags & SW_VIEW_READ;
    }
}

static sw_bundle *allocate(sw_node *const *nodes, const size_t *members, size_t count)
{
    size_t operands = 0;
    size_t patches = 1;
    for (size_t i = 0; i < count; i++) {
        operands += nodes[members[i]]->op.operand_count;
        patches += nodes[members[i]]->patches.count;
    }
    sw_bundle *bundle = calloc(1, sizeof *bundle);
    if (!bundle)
        return NULL;
    bundle->references = 1;
    bundle->model.work_is_time = true;
    bundle->members = calloc(count, sizeof(sw_task *));
    bundle->patches = calloc(patches, sizeof(sw_patch));
    bundle->pattern = (sw_task){.job = {.steps = calloc(count, sizeof(sw_job_step)),
                                        .slots = calloc(operands, sizeof(sw_slot)),
                                        .arrays = calloc(operands, sizeof(sw_job_array)),
                                        .placement = nodes[*members]->placement,
                                        .model = &bundle->model},
                                .names = calloc(count, sizeof(sw_step_names))};
    const sw_job *job = &bundle->pattern.job;
    if (bundle->members && bundle->patches && job->steps && job->slots && job->arrays &&
        bundle->pattern.names)
        return bundle;
    sw_bundle_release(bundle);
    return NULL;
}

sw_bundle *sw_bundle_create(const sw_graph *graph, sw_task **tasks, const size_t *members, size_t count)
{
    sw_bundle *bundle = allocate(graph->nodes.items, members, count);
    if (!bundle)
        return NULL;
    sw_job *job = &bundle->pattern.job;
    size_t scratch[SW_GROUP_MOST_STEPS];
    round_time time = {0};
    for (size_t i = 0; i < count; i++) {
        sw_task *member = tasks[members[i]];
        tasks[members[i]] = NULL;
        scratch[i] = sw_max(member->scratch[SW_SIDE_CPU], member->scratch[SW_SIDE_GPU]);
        add_time(job, member->job.model, member->job.work, &time);
        add_member(bundle, member, graph->nodes.items[members[i]]);
    }
    spare_fetches(job);
    job->group = sw_group_create(job, scratch, &bundle->pattern.scratch[SW_SIDE_CPU]);
    if (!job->group) {
        sw_bundle_release(bundle);
        return NULL;
    }
    set_work(bundle, &time);
    return bundle;
}
