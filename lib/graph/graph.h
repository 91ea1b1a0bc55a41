/* The insides of a recorded graph. The order lock guards all of it, except where noted. */
#ifndef SW_GRAPH_GRAPH_H
#define SW_GRAPH_GRAPH_H

#include "lib/base/vector.h"
#include "lib/graph/regions.h"
#include "lib/runtime/encode.h"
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
} sw_node;

/* Neighbouring nodes, whose steps go into a batch together. */
typedef struct sw_part {
    sw_steps steps;
    sw_placement placement; /* as recorded */
    sw_slot *slots;         /* for estimates */
    SW_VECTOR(sw_patch) patches;
    sw_task *spare; /* so that a launch cannot run out of memory halfway */
} sw_part;

/* An array, as the whole graph treats it. */
typedef struct sw_graph_array {
    sw_array *array;
    uint64_t capacity; /* that the parts were made for */
    const sw_node *first_node;
    sw_operand first_operand;
    bool read_first;   /* its earlier contents are read */
    bool partly_first; /* by an operation that also writes it */
    bool written;
    bool resized;
    unsigned free_parts; /* that use it, and may run on either side */
    size_t last_use;     /* notes for sw_graph_partition() */
    size_t last_write;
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
    sw_part *parts; /* NULL while there is no plan */
    size_t part_count;
    uint64_t launches;          /* of this plan */
    uint64_t shapes_checked_at; /* see sw_shape_changes */
};

/* Makes the parts for the arrays' present capacities. Meanwhile an array's `graph_slot` is its place in
 * `arrays`. */
sw_status sw_graph_plan(const char *function, sw_graph *graph);
void sw_graph_drop_plan(sw_graph *graph);

/* Says of each node whether it starts a part. */
void sw_graph_partition(const sw_graph *graph, const sw_encoded *nodes, bool *starts_part);

#endif
