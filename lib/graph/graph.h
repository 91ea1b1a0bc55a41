/* The insides of a recorded graph. The order lock guards all of it, except where noted. */
#ifndef SW_GRAPH_GRAPH_H
#define SW_GRAPH_GRAPH_H

#include "lib/base/vector.h"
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
    SW_VECTOR(sw_patch) patches;
    size_t rank;
} sw_node;

/* One task of each launch: a node by itself, or a bundle. */
typedef struct sw_unit {
    const sw_node *node;
    struct sw_bundle *bundle;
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
    SW_VECTOR(sw_node *) nodes;
    size_t operand_count;   /* of all its nodes */
    sw_regions parameters;  /* while it is recording */
    sw_regions constants;   /* likewise: where its other values were copied from */
    sw_graph_array *arrays; /* listed by each plan */
    size_t array_count;
    sw_unit *units; /* NULL while there is no plan */
    size_t unit_count;
    uint64_t shapes_checked_at; /* see sw_shape_changes */
    struct sw_rounds *open;     /* see rounds.c; pending lock */
};

/* Makes the units for the arrays' present capacities. Meanwhile an array's `graph_slot` is its place in
 * `arrays`. */
sw_status sw_graph_plan(const char *function, sw_graph *graph);
void sw_graph_drop_plan(sw_graph *graph);

/* Shares out nodes into tasks. `work` is each node's, or negative for one that stands alone. On return
 * `order` lists the nodes task by task, and `task_of` numbers each one's task. False without memory. */
bool sw_graph_partition(const sw_graph *graph, const double *work, size_t *order, size_t *task_of);

#endif
