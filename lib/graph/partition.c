/* Which operations share a task.
 *
 * Each node gets a stage: that of its latest predecessor, plus one if either of the two stands alone. Tasks
 * made within a stage can therefore depend on each other only through small nodes. Those form connected
 * branches; a large branch gets tasks of its own, and the small ones are packed together. */
#include "codelets/base/dependencies.h"
#include "codelets/batch/group.h"
#include "lib/graph/graph.h"

/* Bytes of work. A task's overhead is worth about this much on a GPU, so less is not worth placing apart. */
static const double large_branch = 32e6;

typedef struct vertex {
    size_t node;
    size_t stage;
    size_t branch; /* a link towards the branch's first node */
    double work;   /* of the branch, at its first node */
    size_t size;
} vertex;

typedef struct users {
    const sw_data_use *latest;
    size_t counted_in; /* the latest task whose bytes include it, plus one */
} users;

typedef struct sweep {
    const sw_graph *graph;
    const double *work;
    vertex *vertices;
    users *arrays;
    sw_data_use *uses; /* one per operand, node after node */
} sweep;

static size_t root_of(vertex *vertices, size_t node)
{
    while (vertices[node].branch != node)
        node = vertices[node].branch = vertices[vertices[node].branch].branch;
    return node;
}

/* Raises a node's stage to follow its predecessors, and joins the branches of those in the same stage. */
static void follow_predecessors(const sweep *state, size_t node, sw_data_use *uses)
{
    const sw_op *op = &state->graph->nodes.items[node]->op;
    vertex *vertices = state->vertices;
    for (uint32_t v = 0; v < op->operand_count; v++) {
        const unsigned flags = op->operands[v].view.flags;
        uses[v] = (sw_data_use){.task = node, .reads = flags & SW_VIEW_READ, .writes = flags & SW_VIEW_WRITE};
        sw_data_use_append(&state->arrays[op->operands[v].array->graph_slot].latest, &uses[v]);
        for (const sw_data_use *before = NULL; (before = sw_next_dependency(&uses[v], before));) {
            const bool alone = state->work[before->task] < 0 || state->work[node] < 0;
            vertices[node].stage = sw_max(vertices[node].stage, vertices[before->task].stage + alone);
        }
    }
    for (uint32_t v = 0; v < op->operand_count; v++) {
        for (const sw_data_use *before = NULL; (before = sw_next_dependency(&uses[v], before));) {
            if (vertices[before->task].stage != vertices[node].stage)
                continue;
            const size_t a = root_of(vertices, before->task);
            const size_t b = root_of(vertices, node);
            vertices[sw_max(a, b)].branch = sw_min(a, b);
        }
    }
}

static void find_branches(const sweep *state)
{
    const size_t count = state->graph->nodes.count;
    sw_data_use *uses = state->uses;
    for (size_t node = 0, earliest = 0, stages = 0; node < count; node++) {
        const bool after_queue = state->graph->nodes.items[node]->op.after_queue;
        state->vertices[node] =
            (vertex){.node = node, .branch = node, .stage = after_queue ? stages : earliest};
        follow_predecessors(state, node, uses);
        uses += state->graph->nodes.items[node]->op.operand_count;
        stages = sw_max(stages, state->vertices[node].stage + 1);
        // It will wait for all that is submitted before it, so later nodes must not be.
        if (after_queue)
            earliest = stages;
    }
    for (size_t node = 0; node < count; node++) {
        vertex *root = &state->vertices[root_of(state->vertices, node)];
        state->vertices[node].branch = root->node;
        root->work += state->work[node];
        root->size++;
    }
}

static bool is_apart(const vertex *root)
{
    return root->work < 0 || root->work >= large_branch;
}

static int compare_vertices(const void *one, const void *other, void *all)
{
    const vertex *vertices = all;
    const vertex *a = &vertices[*(const size_t *)one];
    const vertex *b = &vertices[*(const size_t *)other];
    const size_t left[] = {a->stage, is_apart(&vertices[a->branch]), a->branch, a->node};
    const size_t right[] = {b->stage, is_apart(&vertices[b->branch]), b->branch, b->node};
    for (size_t key = 0; key < sizeof left / sizeof *left; key++)
        if (left[key] != right[key])
            return left[key] < right[key] ? -1 : 1;
    return 0;
}

/* A group's arrays must fit any device at once, and leave room for its scratch memory. */
static size_t most_group_bytes(void)
{
    size_t smallest = SIZE_MAX;
    for (unsigned id = 0; id < sw_worker_count; id++)
        smallest = sw_min(smallest, sw_workers[id].memory);
    return smallest / 2;
}

/* The bytes of a node's arrays that the task does not have yet. */
static size_t count_in(const sweep *state, size_t node, size_t task)
{
    const sw_op *op = &state->graph->nodes.items[node]->op;
    size_t bytes = 0;
    for (const sw_op_operand *operand = op->operands; operand < op->operands + op->operand_count; operand++) {
        users *array = &state->arrays[operand->array->graph_slot];
        if (array->counted_in != task + 1)
            bytes += sw_array_bytes(operand->array);
        array->counted_in = task + 1;
    }
    return bytes;
}

static void number_tasks(const sweep *state, const size_t *order, size_t *task_of)
{
    const vertex *vertices = state->vertices;
    const size_t count = state->graph->nodes.count;
    const size_t most_bytes = most_group_bytes();
    size_t bytes = 0;
    size_t task = 0;
    size_t steps = 0;
    double work = 0;
    for (size_t at = 0; at < count; at++) {
        const vertex *next = &vertices[order[at]];
        const bool new_branch = next->branch == next->node;
        const bool separate = new_branch && at > 0 &&
                              (is_apart(next) || next->stage != vertices[order[at - 1]].stage ||
                               work >= large_branch || steps + next->size > SW_GROUP_MOST_STEPS);
        bytes += count_in(state, next->node, task);
        if (separate || steps == SW_GROUP_MOST_STEPS || (steps > 0 && bytes > most_bytes)) {
            task++;
            bytes = count_in(state, next->node, task);
            steps = 0;
            work = 0;
        }
        steps++;
        work += new_branch ? next->work : 0;
        task_of[next->node] = task;
    }
}

bool sw_graph_partition(const sw_graph *graph, const double *work, size_t *order, size_t *task_of)
{
    for (size_t node = 0; node < graph->nodes.count; node++)
        order[node] = node;
    sweep state = {.graph = graph,
                   .work = work,
                   .vertices = calloc(graph->nodes.count + 1, sizeof(vertex)),
                   .arrays = calloc(graph->array_count + 1, sizeof(users)),
                   .uses = calloc(graph->operand_count + 1, sizeof(sw_data_use))};
    const bool allocated = state.vertices && state.arrays && state.uses;
    if (allocated) {
        find_branches(&state);
        qsort_r(order, graph->nodes.count, sizeof *order, compare_vertices, state.vertices);
        number_tasks(&state, order, task_of);
    }
    free(state.vertices);
    free(state.arrays);
    free(state.uses);
    return allocated;
}
