/* A bundle's task, and the launches that it carries.
 *
 * StarPU's cost per task grows with its arrays, and can exceed a small time step's own. So when a graph is
 * one group, and is launched again with nothing submitted in between, the launch joins the task that
 * is still pending as another round of it. */
#include "codelets/starpu/observer.h"
#include "lib/graph/bundle.h"
#include "lib/runtime/explain.h"

#include <math.h>

enum {
    MOST_ROUNDS = 256,
    MOST_PARAMETER_BYTES = 64 * 1024,
    /* An estimate takes nearly as long as a round of tiny steps, and lengths change slowly. */
    TASKS_PER_ESTIMATE = 64
};

/* Microseconds. Other work may be waiting for the worker. */
static const double longest_task = 4e3;
/* Long enough for the caller to fill the next task meanwhile. */
static const double shortest_task = 200;

typedef struct sw_rounds {
    sw_task task;
    sw_bundle *bundle;
    /* Pending lock. The graph points back for as long as it may add rounds. */
    sw_graph *graph;
    atomic_size_t added;
    size_t room;
    size_t most; /* the room that it was made with */
    size_t started;

    char parameters[];
} sw_rounds;

static void save_parameters(sw_rounds *rounds)
{
    const sw_bundle *bundle = rounds->bundle;
    char *saved = rounds->parameters + rounds->added * bundle->patch_bytes;
    for (const sw_patch *patch = bundle->patches; patch < bundle->patches + bundle->patch_count; patch++)
        saved = mempcpy(saved, patch->from, patch->size);
    rounds->added++;
}

static void close_rounds(sw_rounds *rounds)
{
    if (rounds && rounds->graph) {
        rounds->graph->open = NULL;
        rounds->graph = NULL;
    }
}

static double round_time(const sw_bundle *bundle, const sw_placement *placement)
{
    const int threads = sw_placement_threads(placement);
    double time = 0;
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++)
        if (placement->allowed[side])
            time = fmax(time, sw_model_predict(&bundle->model, side, threads, bundle->work[side]));
    return time;
}

/* The first launch's filters have not yet shown how much they keep. */
static bool is_due_an_estimate(sw_bundle *bundle)
{
    const unsigned before = bundle->placed++;
    return before == 0 || before % TASKS_PER_ESTIMATE == 1;
}

/* A task is placed for the rounds that it has now. Many more might have been worth a transfer. */
static void when_ready(sw_task *task)
{
    sw_rounds *rounds = SW_CONTAINER(task, sw_rounds, task);
    if (task->request.demand == SW_DEMAND_EITHER && is_due_an_estimate(rounds->bundle))
        sw_bundle_estimate(rounds->bundle, &task->job);
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++)
        task->job.work[side] = rounds->bundle->work[side];
    const double time = round_time(rounds->bundle, &task->job.placement);
    sw_pending_lock();
    task->job.extra_rounds = rounds->added - 1;
    if (task->request.demand == SW_DEMAND_EITHER)
        rounds->room = sw_min(rounds->room, rounds->added + (size_t)(shortest_task / time));
    sw_pending_unlock();
}

static void when_well_placed(sw_task *task)
{
    sw_rounds *rounds = SW_CONTAINER(task, sw_rounds, task);
    sw_pending_lock();
    rounds->room = rounds->most;
    sw_pending_unlock();
}

static bool has_round(sw_job *job)
{
    sw_rounds *rounds = SW_CONTAINER(job, sw_rounds, task.job);
    if (rounds->started == rounds->added) {
        sw_pending_lock();
        if (rounds->started == rounds->added)
            close_rounds(rounds);
        sw_pending_unlock();
    }
    return rounds->started < rounds->added;
}

static void begin_round(sw_job *job)
{
    sw_rounds *rounds = SW_CONTAINER(job, sw_rounds, task.job);
    if (rounds->started > 0)
        sw_task_settle_marks(&rounds->task);
    const sw_bundle *bundle = rounds->bundle;
    const char *saved = rounds->parameters + rounds->started++ * bundle->patch_bytes;
    for (const sw_patch *patch = bundle->patches; patch < bundle->patches + bundle->patch_count;
         saved += patch++->size)
        memcpy(patch->to, saved, patch->size);
}

static void dispose(void *task)
{
    sw_rounds *rounds = SW_CONTAINER(task, sw_rounds, task);
    sw_pending_lock();
    close_rounds(rounds);
    sw_pending_unlock();
    sw_bundle_release(rounds->bundle);
    free(rounds);
}

static size_t room_for_rounds(const sw_bundle *bundle, const sw_graph *graph, const sw_placement *placement)
{
    if (graph->unit_count > 1 || sw_current_observer)
        return 1;
    const size_t by_time = (size_t)(longest_task / round_time(bundle, placement));
    return sw_max(1, sw_min(sw_min(by_time, MOST_ROUNDS), MOST_PARAMETER_BYTES / (bundle->patch_bytes + 1)));
}

sw_task *sw_bundle_task(sw_bundle *bundle, sw_graph *graph, const sw_placement *placement)
{
    const size_t room = room_for_rounds(bundle, graph, placement);
    sw_rounds *rounds = malloc(sizeof *rounds + room * bundle->patch_bytes);
    if (!rounds)
        return NULL;
    *rounds = (sw_rounds){.task = bundle->pattern, .bundle = bundle, .room = room, .most = room};
    bundle->references++;
    rounds->task.job.placement = *placement;
    rounds->task.job.has_round = has_round;
    rounds->task.job.begin_round = begin_round;
    rounds->task.when_ready = when_ready;
    rounds->task.when_well_placed = when_well_placed;
    rounds->task.dispose = dispose;
    save_parameters(rounds);
    if (room > 1) {
        sw_pending_lock();
        close_rounds(graph->open);
        graph->open = rounds;
        rounds->graph = graph;
        sw_pending_unlock();
    }
    return &rounds->task;
}

bool sw_graph_add_round(sw_graph *graph, const sw_queue *queue)
{
    // The application may have submitted a task of its own since the last launch.
    for (size_t i = 0; i < graph->array_count; i++)
        if (graph->arrays[i].array->exposed)
            return false;
    sw_pending_lock();
    sw_rounds *rounds = graph->open;
    const bool joins = rounds && rounds->added < rounds->room && rounds->task.request.queue == queue &&
                       rounds->task.request.sequence == sw_pending_count.sequence && !sw_current_observer;
    if (joins)
        save_parameters(rounds);
    sw_pending_unlock();
    return joins;
}

void sw_graph_close_rounds(sw_graph *graph)
{
    sw_pending_lock();
    close_rounds(graph->open);
    sw_pending_unlock();
}
