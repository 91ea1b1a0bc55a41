/* Which operations share a task.
 *
 * Each node gets a stage: that of its latest predecessor, plus one if either of the two stands alone. Tasks
 * made within a stage can therefore depend on each other only through small nodes. Those form connected
 * branches; a large branch gets tasks of its own, and the small ones are packed together. */
#ifndef SW_GRAPH_PARTITION_H
#define SW_GRAPH_PARTITION_H

#include "lib/graph/graph.h"

/* Shares out nodes into tasks. `work` is each node's, or negative for one that stands alone. On return
 * `order` lists the nodes task by task, and `task_of` numbers each one's task. False without memory. */
bool sw_graph_partition(const sw_graph *graph, const double *work, size_t *order, size_t *task_of);

#endif
