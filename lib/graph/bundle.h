/* Merging the tasks of several nodes into one job, and launching that. */
#ifndef SW_GRAPH_BUNDLE_H
#define SW_GRAPH_BUNDLE_H

#include "lib/graph/graph.h"

/* What the launches of one group share. Those that are pending keep it alive, without the lock. */
typedef struct sw_bundle {
    atomic_int references;
    sw_task pattern;   /* each launch starts as a copy of it */
    sw_task **members; /* own the steps */
    sw_model model;
    _Atomic double work[SW_SIDE_COUNT]; /* of one round; at first, with every array full */
    atomic_uint placed;                 /* launches that had a choice of side */
    sw_patch *patches;
    size_t patch_count;
    size_t patch_bytes;
} sw_bundle;

/* Joins the nodes numbered `members`, and moves their entries out of `tasks`. NULL without memory. */
sw_bundle *sw_bundle_create(const sw_graph *graph, sw_task **tasks, const size_t *members, size_t count);
void sw_bundle_release(sw_bundle *bundle);

/* Estimates `work` again from the arrays' live lengths, for a launch whose inputs are complete. */
void sw_bundle_estimate(sw_bundle *bundle, sw_job *job);

/* Makes a launch's task, with the parameters as they are now. NULL without memory. */
sw_task *sw_bundle_task(sw_bundle *bundle, sw_graph *graph, const sw_placement *placement);

/* Adds a launch to the graph's latest one, if that is still pending with nothing submitted since. */
bool sw_graph_add_round(sw_graph *graph, const sw_queue *queue);

/* Ends that possibility. */
void sw_graph_close_rounds(sw_graph *graph);

#endif
