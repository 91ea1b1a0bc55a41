/* From recorded nodes to the units that a launch submits. It is done again after an array has grown. */
#ifndef SW_GRAPH_PLAN_H
#define SW_GRAPH_PLAN_H

#include "lib/graph/graph.h"

/* Makes the units for the arrays' present capacities. Meanwhile an array's `graph_slot` is its place in
 * `arrays`. */
sw_status sw_graph_plan(const char *function, sw_graph *graph);
void sw_graph_drop_plan(sw_graph *graph);

#endif
