/* A bundle's task, and the launches that it carries.
 *
 * StarPU's cost per task grows with its arrays, and can exceed a small time step's own. So when a graph is
 * one group, and is launched again with nothing submitted in between, the launch joins the task that
 * is still pending as another round of it. */
#ifndef SW_GRAPH_ROUNDS_H
#define SW_GRAPH_ROUNDS_H

#include "lib/graph/bundle.h"

/* Makes a launch's task, with the parameters as they are now. NULL without memory. */
sw_task *sw_bundle_task(sw_bundle *bundle, sw_graph *graph, const sw_placement *placement);

/* Adds a launch to the graph's latest one, if that is still pending with nothing submitted since. */
bool sw_graph_add_round(sw_graph *graph, const sw_queue *queue);

/* Ends that possibility. */
void sw_graph_close_rounds(sw_graph *graph);

#endif
