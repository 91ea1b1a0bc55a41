#include "lib/profile/timeline.h"

#include "codelets/base/dependencies.h"

#include <string.h>
#include <sys/param.h>

#define NO_TASK SIZE_MAX
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

const char *const sw_lane_kind_names[SW_LANE_KIND_COUNT] = {"cpu", "gpu", "transfer"};

typedef struct keyed_use {
    uint64_t array;
    sw_data_use use;
} keyed_use;

uint32_t sw_timeline_lane(sw_timeline *timeline, sw_lane_kind kind, const char *name)
{
    sw_lane lane = {.kind = kind};
    snprintf(lane.name, sizeof lane.name, "%s", name);
    for (uint32_t known = 0; known < timeline->lanes.count; known++)
        if (timeline->lanes.items[known].kind == kind &&
            strcmp(timeline->lanes.items[known].name, lane.name) == 0)
            return known;
    return SW_VECTOR_PUSH(timeline->lanes, lane) ? (uint32_t)timeline->lanes.count - 1 : SW_NO_LANE;
}

static int by_submission(const void *one, const void *other)
{
    return ORDER(((const sw_task_record *)one)->id, ((const sw_task_record *)other)->id);
}

static int by_array_then_task(const void *one, const void *other)
{
    const keyed_use *a = one;
    const keyed_use *b = other;
    return a->array != b->array ? ORDER(a->array, b->array) : ORDER(a->use.task, b->use.task);
}

static int by_head_then_tail(const void *one, const void *other)
{
    const sw_edge *a = one;
    const sw_edge *b = other;
    return a->to != b->to ? ORDER(a->to, b->to) : ORDER(a->from, b->from);
}

static bool link_accesses(sw_timeline *timeline, keyed_use *accesses, size_t count)
{
    const sw_data_use *latest = NULL;
    for (keyed_use *next = accesses; next < accesses + count; next++) {
        if (next > accesses && next->array != next[-1].array)
            latest = NULL;
        sw_data_use_append(&latest, &next->use);
        for (const sw_data_use *before = NULL; (before = sw_next_dependency(&next->use, before));)
            if (!SW_VECTOR_PUSH(timeline->edges, (sw_edge){before->task, next->use.task}))
                return false;
    }
    return true;
}

static bool find_edges(sw_timeline *timeline)
{
    keyed_use *accesses = calloc(timeline->uses.count + 1, sizeof *accesses);
    if (!accesses)
        return false;
    size_t count = 0;
    for (size_t t = 0; t < timeline->tasks.count; t++) {
        const sw_task_record *task = &timeline->tasks.items[t];
        for (size_t u = task->first_use; u < task->first_use + task->use_count; u++) {
            const sw_array_use *use = &timeline->uses.items[u];
            accesses[count++] =
                (keyed_use){use->array, {.task = t, .reads = use->reads, .writes = use->writes}};
        }
    }
    qsort(accesses, count, sizeof *accesses, by_array_then_task);
    const bool linked = link_accesses(timeline, accesses, count);
    free(accesses);
    if (!linked || timeline->edges.count == 0)
        return linked;

    sw_edge *edges = timeline->edges.items;
    qsort(edges, timeline->edges.count, sizeof *edges, by_head_then_tail);
    size_t distinct = 1;
    for (size_t e = 1; e < timeline->edges.count; e++)
        if (by_head_then_tail(&edges[e], &edges[distinct - 1]) != 0)
            edges[distinct++] = edges[e];
    timeline->edges.count = distinct;
    return true;
}

size_t sw_timeline_edges_end(const sw_timeline *timeline, size_t task, size_t first)
{
    while (first < timeline->edges.count && timeline->edges.items[first].to == task)
        first++;
    return first;
}

static bool mark_critical_path(sw_timeline *timeline)
{
    struct chain {
        double length; /* of the longest that ends in this task */
        size_t previous;
    } *chains = calloc(timeline->tasks.count, sizeof *chains);
    if (!chains)
        return false;
    size_t last = 0;
    for (size_t t = 0, e = 0; t < timeline->tasks.count; t++) {
        chains[t].previous = NO_TASK;
        for (const size_t end = sw_timeline_edges_end(timeline, t, e); e < end; e++) {
            const size_t from = timeline->edges.items[e].from;
            if (chains[from].length >= chains[t].length)
                chains[t] = (struct chain){chains[from].length, from};
        }
        sw_task_record *task = &timeline->tasks.items[t];
        task->critical = false;
        chains[t].length += (double)(task->span.end - task->span.start);
        if (chains[t].length >= chains[last].length)
            last = t;
    }
    for (size_t t = last; t != NO_TASK; t = chains[t].previous)
        timeline->tasks.items[t].critical = true;
    free(chains);
    return true;
}

bool sw_timeline_analyse(sw_timeline *timeline)
{
    timeline->origin = INT64_MAX;
    for (size_t t = 0; t < timeline->transfers.count; t++)
        timeline->origin = MIN(timeline->origin, timeline->transfers.items[t].span.start);
    for (size_t t = 0; t < timeline->tasks.count; t++) {
        const sw_task_record *task = &timeline->tasks.items[t];
        timeline->origin = MIN(timeline->origin, MIN(task->submitted, task->span.start));
    }
    timeline->edges.count = 0;
    if (timeline->tasks.count == 0)
        return true;
    qsort(timeline->tasks.items, timeline->tasks.count, sizeof(sw_task_record), by_submission);
    return find_edges(timeline) && mark_critical_path(timeline);
}

static int by_rank(const void *one, const void *other)
{
    return ORDER(((const sw_timeline *)one)->rank, ((const sw_timeline *)other)->rank);
}

void sw_timelines_align(sw_timeline *runs, size_t count)
{
    int64_t earliest = INT64_MAX;
    for (const sw_timeline *run = runs; run < runs + count; run++) {
        for (const sw_timeline *other = runs; other < run; other++)
            if (other->rank == run->rank)
                return;
        if (!run->is_rank)
            return;
        if (run->origin != INT64_MAX)
            earliest = MIN(earliest, run->epoch + run->origin);
    }
    if (count > 1)
        qsort(runs, count, sizeof *runs, by_rank);
    for (sw_timeline *run = runs; run < runs + count; run++)
        run->origin = earliest == INT64_MAX ? 0 : earliest - run->epoch;
}

size_t sw_timeline_bytes(const sw_timeline *timeline)
{
    return timeline->labels.bytes + SW_VECTOR_BYTES(timeline->tasks) + SW_VECTOR_BYTES(timeline->steps) +
           SW_VECTOR_BYTES(timeline->uses) + SW_VECTOR_BYTES(timeline->transfers);
}

void sw_timeline_free(sw_timeline *timeline)
{
    sw_labels_free(&timeline->labels);
    sw_labels_free(&timeline->obstacles);
    free(timeline->lanes.items);
    free(timeline->tasks.items);
    free(timeline->steps.items);
    free(timeline->uses.items);
    free(timeline->transfers.items);
    free(timeline->edges.items);
    *timeline = (sw_timeline){0};
}
