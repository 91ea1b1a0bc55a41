/* From recorded nodes to the units that a launch submits. It is done again after an array has grown. */
#include "lib/graph/bundle.h"
#include "lib/runtime/array.h"

/* Bytes of work above which an operation is a task by itself. */
static const double large_operation = 32e6;

void sw_graph_drop_plan(sw_graph *graph)
{
    sw_graph_close_rounds(graph);
    for (size_t i = 0; i < graph->unit_count; i++)
        sw_bundle_release(graph->units[i].bundle);
    free(graph->units);
    graph->units = NULL;
    graph->unit_count = 0;
}

static void note_use(sw_graph *graph, const sw_node *node, sw_operand operand)
{
    sw_array *array = node->op.operands[operand].array;
    // The array's note is right only if the entry that it names points back.
    if (array->graph_slot >= graph->array_count || graph->arrays[array->graph_slot].array != array) {
        array->graph_slot = graph->array_count++;
        graph->arrays[array->graph_slot] = (sw_graph_array){.array = array, .first_node = node};
    }
    const sw_view *view = &node->op.operands[operand].view;
    sw_graph_array *entry = &graph->arrays[array->graph_slot];
    if (entry->first_node == node && (view->flags & SW_VIEW_READ)) {
        entry->first_operand = operand;
        entry->partly_first = (view->flags & SW_VIEW_WRITE) && (entry->partly_first || !entry->read_first);
        entry->read_first = true;
    }
    entry->written |= (view->flags & SW_VIEW_WRITE) != 0;
    entry->resized |= !sw_rule_keeps_length(view->rule);
}

static sw_status list_arrays(const char *function, sw_graph *graph)
{
    graph->array_count = 0;
    if (!graph->arrays && !(graph->arrays = calloc(graph->operand_count + 1, sizeof *graph->arrays)))
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    for (size_t i = 0; i < graph->nodes.count; i++)
        for (uint32_t v = 0; v < graph->nodes.items[i]->op.operand_count; v++)
            note_use(graph, graph->nodes.items[i], v);
    for (const sw_graph_array *entry = graph->arrays; entry < graph->arrays + graph->array_count; entry++)
        if (entry->array->destroyed)
            return SW_FAIL(SW_ERROR_STATE, "%s: an array of %s has been destroyed", function,
                           sw_label_phrase(&entry->first_node->op.label).text);
    return SW_OK;
}

/* A temporary was sized for the capacities of its day. */
static sw_status grow_temporaries(const sw_op *op)
{
    uint64_t count = op->count;
    for (const sw_op_operand *operand = op->operands; operand < op->operands + op->operand_count; operand++)
        if (operand->view.rule == SW_RULE_COUNT)
            count = operand->array->capacity;
    for (const sw_op_operand *operand = op->operands; operand < op->operands + op->operand_count; operand++) {
        const sw_view *view = &operand->view;
        if (operand->array->belongs_to_graph && !sw_rule_keeps_length(view->rule))
            SW_TRY(sw_array_grow(operand->array,
                                 sw_rule_is_dynamic(view->rule) ? count : sw_rule_length(view, count, 0)));
    }
    return SW_OK;
}

/* An index type that was wide enough at the recording may not be once arrays have grown. */
static sw_status check_positions(const char *function, const sw_task *task)
{
    const sw_step *step = task->job.steps->step;
    for (uint32_t v = 0; v < step->view_count; v++) {
        const sw_view *view = &sw_views(step)[v];
        const uint64_t most =
            sw_rule_is_dynamic(view->rule) ? step->count : sw_min(step->count, view->capacity);
        if ((view->flags & (SW_VIEW_ASCENDS | SW_VIEW_POSITIONS)) && sw_index_limit(view, most) < most)
            return SW_FAIL(SW_ERROR_TYPE, "%s: %s: %s has scalar type %s, which cannot hold %zu positions",
                           function, sw_label_phrase(&task->names->label).text,
                           sw_operand_phrase(task->names->operands[v]).text, sw_scalar_name(view->scalar),
                           (size_t)most);
    }
    return SW_OK;
}

/* The node's work, or -1 if it must be a task by itself. */
static double joinable_work(const sw_graph *graph, const sw_node *node, const sw_task *task)
{
    const sw_job *job = &task->job;
    bool writes = false;
    for (uint32_t s = 0; s < job->slot_count; s++)
        writes |= (job->arrays[s].access & SW_VIEW_WRITE) != 0;
    const bool on_gpu = node->placement.allowed[SW_SIDE_GPU];
    const double work = job->work[on_gpu ? SW_SIDE_GPU : SW_SIDE_CPU];
    // A user's own task, which has its own model, may take any time.
    const bool alone = node->op.codelet->stands_alone && (on_gpu || node->op.model);
    const bool usual =
        memcmp(node->placement.allowed, graph->placement.allowed, sizeof graph->placement.allowed) == 0;
    return writes && usual && !alone && !node->op.on_host && !node->op.after_queue && work < large_operation
               ? work
               : -1;
}

/* Per node; see sw_graph_partition(). */
typedef struct tables {
    sw_task **tasks;
    double *work;
    size_t *order;
    size_t *task_of;
} tables;

/* The node belongs to the latest unit. */
static void count_uses(sw_graph *graph, const sw_node *node)
{
    if (!node->placement.allowed[SW_SIDE_CPU] || !node->placement.allowed[SW_SIDE_GPU])
        return;
    for (uint32_t i = 0; i < node->op.operand_count; i++) {
        sw_graph_array *entry = &graph->arrays[node->op.operands[i].array->graph_slot];
        entry->free_units += entry->counted_in != graph->unit_count;
        entry->counted_in = graph->unit_count;
    }
}

static bool make_units(sw_graph *graph, const tables *all)
{
    for (size_t at = 0; at < graph->nodes.count;) {
        const size_t *members = all->order + at;
        sw_unit *unit = &graph->units[graph->unit_count++];
        unit->node = graph->nodes.items[*members];
        size_t count = 0;
        for (; at < graph->nodes.count && all->task_of[all->order[at]] == all->task_of[*members]; at++)
            count_uses(graph, graph->nodes.items[members[count++]]);
        if (count > 1 && !(unit->bundle = sw_bundle_create(graph, all->tasks, members, count)))
            return false;
    }
    return true;
}

static sw_status plan_with(const char *function, sw_graph *graph, const tables *all)
{
    bool allocated = graph->units && all->tasks && all->work && all->order && all->task_of;
    for (size_t i = 0; i < graph->nodes.count && allocated; i++) {
        const sw_node *node = graph->nodes.items[i];
        SW_TRY(grow_temporaries(&node->op));
        all->tasks[i] = sw_task_create_recorded(&node->op, &node->placement, i);
        allocated = all->tasks[i] != NULL;
        if (allocated) {
            SW_TRY(check_positions(function, all->tasks[i]));
            SW_TRY(sw_task_check_fit(all->tasks[i]));
            all->work[i] = joinable_work(graph, node, all->tasks[i]);
        }
    }
    if (!allocated || !sw_graph_partition(graph, all->work, all->order, all->task_of) ||
        !make_units(graph, all))
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    return SW_OK;
}

sw_status sw_graph_plan(const char *function, sw_graph *graph)
{
    sw_graph_drop_plan(graph);
    SW_TRY(list_arrays(function, graph));

    const size_t count = graph->nodes.count + 1;
    graph->units = calloc(count, sizeof *graph->units);
    const tables all = {calloc(count, sizeof(sw_task *)), calloc(count, sizeof(double)),
                        calloc(count, sizeof(size_t)), calloc(count, sizeof(size_t))};
    const sw_status status = plan_with(function, graph, &all);
    for (size_t i = 0; all.tasks && i < graph->nodes.count; i++)
        free(all.tasks[i]);
    free((void *)all.tasks);
    free(all.work);
    free(all.order);
    free(all.task_of);

    for (size_t a = 0; a < graph->array_count; a++)
        graph->arrays[a].capacity = graph->arrays[a].array->capacity;
    if (status != SW_OK)
        sw_graph_drop_plan(graph);
    return status;
}
