/* The insides of a recorded graph. The order lock guards all of it, except where noted. */
#ifndef SW_GRAPH_GRAPH_H
#define SW_GRAPH_GRAPH_H

#include "lib/graph/regions.h"
#include "lib/runtime/task.h"

#include <starweave/graph.h>

/* A parameter's place among the values of a node or a step. */
typedef struct sw_patch {
    char *to;
    const void *from;
    size_t size;
} sw_patch;

/* A recorded operation. It holds a reference for each operand, and its pieces point into `values`. */
typedef struct sw_node {
    sw_op op;
    sw_placement placement;
    char *values;
    sw_patch *patches;
    size_t patch_count;
    size_t rank;
} sw_node;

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

/* One task of each launch: a node by itself, or a bundle. */
typedef struct sw_unit {
    const sw_node *node;
    sw_bundle *bundle;
} sw_unit;

/* An array, as the whole graph treats it. */
typedef struct sw_graph_array {
    sw_array *array;
    uint64_t capacity; /* that the units were made for */
    const sw_node *first_node;
    sw_operand first_operand;
    bool read_first;   /* its earlier contents are read */
    bool partly_first; /* by an operation that also writes it */
    bool written;
    bool resized;
    unsigned free_units; /* that use it, and may run on either side */
    size_t counted_in;   /* the number of the last of those, from 1 */
} sw_graph_array;

struct sw_graph {
    sw_runner *runner;
    sw_link in_runner;
    sw_queue *recording; /* until the end */
    sw_placement placement;
    sw_node **nodes;
    size_t node_count;
    sw_regions parameters;  /* while it is recording */
    sw_regions constants;   /* likewise: where its other values were copied from */
    sw_graph_array *arrays; /* listed by each plan */
    size_t array_count;
    sw_unit *units;
    size_t unit_count;
    bool planned;
    struct sw_rounds *open; /* see rounds.c; pending lock */
};

/* Makes the units for the arrays' present capacities. Meanwhile an array's `graph_slot` is its place in
 * `arrays`. */
sw_status sw_graph_plan(const char *function, sw_graph *graph);
void sw_graph_drop_plan(sw_graph *graph);

/* Shares out nodes into tasks. `work` is each node's, or negative for one that stands alone. On return
 * `order` lists the nodes task by task, and `task_of` numbers each one's task. False without memory. */
bool sw_graph_partition(const sw_graph *graph, const double *work, size_t *order, size_t *task_of);

/* Takes the members, which are the tasks of `nodes`, even if it fails for want of memory. */
sw_bundle *sw_bundle_create(sw_task *const *members, const sw_node *const *nodes, size_t count);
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
