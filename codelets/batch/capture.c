#include "codelets/batch/capture.h"

#include "codelets/fill_indexed/fill_indexed.h"
#include "codelets/gather/gather.h"
#include "codelets/scatter/scatter.h"
#include "codelets/shared/indexed/series.h"

enum {
    /* Independent steps run side by side in this many chains. More make a launch slower. */
    LANES = 16
};

typedef struct capture {
    sw_job *job;
    char *table;
    bool makes_graph;                /* or else the steps are launched in their order */
    bool taken[SW_GROUP_MOST_STEPS]; /* into an earlier step's series */
    sw_stream stream;
    sw_launch launch; /* what every step starts from */
    sw_gpu_graph_node upload;
    sw_gpu_graph_node tails[SW_GROUP_MOST_STEPS]; /* each step's last node */
    uint32_t lane_ends[LANES];                    /* each chain's latest step */
    uint32_t next_lane;
    sw_gpu_error error;
} capture;

static void check(capture *state, sw_gpu_error error)
{
    if (!state->error)
        state->error = error;
}

/* The next node will follow exactly these, which may repeat. */
static void follow(capture *state, sw_gpu_graph_node *nodes, size_t count)
{
    if (!state->makes_graph)
        return;
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t seen = 0;
        while (seen < distinct && nodes[seen] != nodes[i])
            seen++;
        if (seen == distinct)
            nodes[distinct++] = nodes[i];
    }
    check(state, sw_gpu_graphs.follow(state->stream, nodes, distinct));
}

static sw_gpu_graph_node tail(capture *state)
{
    sw_gpu_graph_node node = NULL;
    if (state->makes_graph)
        check(state, sw_gpu_graphs.tail(state->stream, &node));
    return node;
}

/* A step continues a chain that it follows anyway, or else takes the next in turn. */
static void place_step(capture *state, uint32_t index)
{
    const sw_member *member = &state->job->group->members[index];
    uint32_t lane = 0;
    while (lane < LANES && (state->lane_ends[lane] == SW_NO_STEP ||
                            !sw_step_set_has(&member->follows, state->lane_ends[lane])))
        lane++;
    if (lane == LANES)
        lane = state->next_lane++ % LANES;

    sw_gpu_graph_node nodes[SW_GROUP_MOST_STEPS];
    size_t count = 0;
    for (uint32_t before = 0; before < index; before++)
        if (before == state->lane_ends[lane] || sw_step_set_has(&member->follows, before))
            nodes[count++] = state->tails[before];
    if (count == 0)
        nodes[count++] = state->upload;
    follow(state, nodes, count);
    state->lane_ends[lane] = index;
}

static const sw_step *resident_step(const capture *state, uint32_t index)
{
    return (const sw_step *)(state->table + state->job->group->members[index].offset);
}

static bool add_to_series(const capture *state, sw_series *series, uint32_t index)
{
    static const sw_codelet *const codelets[] = {[SW_GATHERING] = &sw_gather_codelet,
                                                 [SW_SCATTERING] = &sw_scatter_codelet,
                                                 [SW_FILLING] = &sw_fill_indexed_codelet};
    const sw_job_step *next = &state->job->steps[index];
    for (sw_direction direction = SW_GATHERING; direction <= SW_FILLING; direction++)
        if (next->codelet == codelets[direction])
            return sw_series_add(series, next->step, direction, resident_step(state, index));
    return false;
}

static bool follows_only(const sw_member *member, uint32_t before)
{
    sw_step_set only = {0};
    sw_step_set_add(&only, before);
    return member->plans.count == 0 && memcmp(&only, &member->follows, sizeof only) == 0;
}

/* Captures the step together with those that can continue it in one kernel, if there are any. */
static bool capture_series(capture *state, uint32_t first)
{
    const sw_group *group = state->job->group;
    sw_series series = {0};
    uint32_t indexes[SW_SERIES_MOST_STEPS] = {first};
    if (!add_to_series(state, &series, first))
        return false;
    for (uint32_t later = first + 1; later < group->step_count; later++)
        if (follows_only(&group->members[later], indexes[series.count - 1]) &&
            add_to_series(state, &series, later))
            indexes[series.count - 1] = later;
    if (series.count == 1)
        return false;

    sw_launch launch = state->launch;
    sw_series_launch(&series, &launch);
    check(state, sw_gpu.take_error());
    sw_gpu_graph_node node = tail(state);
    for (uint32_t i = 0; i < series.count; i++) {
        state->tails[indexes[i]] = node;
        state->taken[indexes[i]] = true;
        state->job->steps[indexes[i]].used = (sw_tuning){.grid = launch.grid, .block = launch.block};
    }
    return true;
}

static void capture_step(capture *state, uint32_t index)
{
    const sw_member *member = &state->job->group->members[index];
    sw_job_step *next = &state->job->steps[index];
    place_step(state, index);
    if (member->plans.count > 0)
        sw_group_plan_late(state->table, &member->plans, &state->launch);

    if (capture_series(state, index))
        return;

    // The table has this launch's lengths already. The kernels are shaped for any.
    sw_step *step = next->step;
    sw_view *views = (sw_view *)(step + 1);
    step->halt = SW_HALT_NONE;
    for (sw_view *view = views; view < views + step->view_count; view++) {
        view->length = view->capacity;
        if (view->rule == SW_RULE_COUNT)
            step->count = view->capacity;
    }
    sw_launch launch = state->launch;
    launch.step.resident = resident_step(state, index);
    launch.requested = &next->requested;
    // Without a graph, the first kernel has read the clearings by now.
    launch.clearing = state->makes_graph ? &state->launch.clearing[index] : NULL;

    next->codelet->gpu(step, &launch);
    check(state, launch.error);
    check(state, sw_gpu.take_error());
    next->used = (sw_tuning){.grid = launch.grid, .block = launch.block};
    state->tails[index] = tail(state);
}

static void capture_all(capture *state, sw_instance *instance)
{
    const sw_group *group = state->job->group;
    const sw_worker *worker = &sw_workers[state->job->worker];
    state->launch = (sw_launch){.stream = state->stream,
                                .overlaps = state->makes_graph && sw_gpu_graphs.overlaps(worker->number),
                                .device = worker->number,
                                .clearing = instance->clearings,
                                .multiprocessors = worker->multiprocessors};
    memset(instance->clearings, 0, sizeof instance->clearings);
    sw_group_copy_table(state->table, instance->pinned, group->table_bytes, instance->clearings,
                        group->step_count, &state->launch);
    state->upload = tail(state);
    for (uint32_t i = 0; i < group->step_count && !state->error; i++)
        if (!state->taken[i])
            capture_step(state, i);
    if (state->error)
        return;

    sw_gpu_graph_node ends[LANES];
    size_t count = 0;
    for (uint32_t lane = 0; lane < LANES; lane++)
        if (state->lane_ends[lane] != SW_NO_STEP)
            ends[count++] = state->tails[state->lane_ends[lane]];
    follow(state, ends, count);
    sw_group_copy_table(instance->pinned + group->table_bytes, state->table, group->outcome_bytes, NULL, 0,
                        &state->launch);
    check(state, sw_gpu.take_error());
}

sw_gpu_error sw_instance_capture(sw_instance *instance, sw_job *job, char *scratch)
{
    capture state = {.job = job, .table = scratch, .makes_graph = sw_gpu_graphs.begin != NULL};
    for (uint32_t lane = 0; lane < LANES; lane++)
        state.lane_ends[lane] = SW_NO_STEP;
    if (!state.makes_graph) {
        state.stream = sw_gpu_driver.stream();
        capture_all(&state, instance);
        return state.error;
    }
    if (instance->reshaped && instance->graph) {
        sw_gpu_graphs.destroy(instance->graph);
        instance->graph = NULL;
    }
    instance->reshaped = false;
    check(&state, sw_gpu_graphs.begin(&state.stream));
    if (!state.error) {
        capture_all(&state, instance);
        check(&state, sw_gpu_graphs.end(state.stream, state.error ? NULL : &instance->graph));
    }
    return state.error;
}
