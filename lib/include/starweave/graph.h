/** @file
 * Recorded graphs. Record a time step once and launch it many times: its arguments are checked once, and its
 * small operations are merged into a few tasks, each a tight loop on a CPU or a CUDA graph on a GPU. A launch
 * gives the same bytes, lengths and run-time errors as submitting the operations again would.
 */
#ifndef STARWEAVE_GRAPH_H
#define STARWEAVE_GRAPH_H

#include <starweave/queue.h>

SW_BEGIN_DECLS

typedef struct sw_graph sw_graph;

/** What a graph has become. */
typedef struct sw_graph_info {
    size_t operation_count; /**< With those that the library adds, such as a snapshot of an aliased input. */
    size_t task_count;      /**< Tasks per launch. */
    uint64_t reserved[8];
} sw_graph_info;

/** Starts recording. Until sw_graph_end(), operations submitted to `queue` are checked and stored, and do
 * not run. Their lengths are checked at each launch, when they run. Events cannot be recorded. */
SW_API sw_status sw_graph_begin(sw_queue *queue, sw_graph **graph);

/** Lets values change between launches. A value that a later recorded operation takes by pointer, from
 * within these `size` bytes, is read again by each sw_graph_launch(), so the memory must outlive the graph's
 * launches. Other values are copied when they are recorded. */
SW_API sw_status sw_graph_parameter(sw_graph *graph, const void *values, size_t size);

/** Ends the recording, and groups the operations. The queue runs operations again, even if this fails. */
SW_API sw_status sw_graph_end(sw_graph *graph);

/** Submits the whole graph, or nothing, and returns without waiting. The queue may be any of the runner's
 * that allows a placement which the recording queue allowed. Arrays may have grown since the recording; if
 * one has been destroyed, the launch is refused. */
SW_API sw_status sw_graph_launch(sw_queue *queue, sw_graph *graph);

/** Describes a graph whose recording has ended. */
SW_API sw_status sw_graph_get_info(const sw_graph *graph, sw_graph_info *info);

/** Destroys a graph, recorded or recording, without waiting; its launches still run. A runner destroys its
 * remaining graphs. NULL is allowed. */
SW_API sw_status sw_graph_destroy(sw_graph *graph);

SW_END_DECLS
#endif
