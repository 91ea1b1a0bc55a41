/* Launching a graph. Every task is made and checked before the first is submitted. */
#include "lib/base/closed.h"
#include "lib/graph/bundle.h"
#include "lib/runtime/dispatch.h"
#include "lib/runtime/queue.h"
#include "lib/runtime/shape.h"
#include "lib/runtime/submit.h"

static const char function[] = "sw_graph_launch";

static sw_status bring_up_to_date(sw_graph *graph)
{
    // Programs seldom change a shape, so most launches need not look at their operations.
    for (size_t i = 0; i < graph->nodes.count && graph->shapes_checked_at != sw_shape_changes; i++)
        SW_TRY(sw_check_shapes("sw_graph_launch: ", &graph->nodes.items[i]->op));
    graph->shapes_checked_at = sw_shape_changes;
    bool current = graph->units != NULL;
    for (size_t a = 0; a < graph->array_count; a++)
        current &= !graph->arrays[a].array->destroyed &&
                   graph->arrays[a].array->capacity == graph->arrays[a].capacity;
    return current ? SW_OK : sw_graph_plan(function, graph);
}

static sw_status check_written(const sw_graph *graph)
{
    for (const sw_graph_array *entry = graph->arrays; entry < graph->arrays + graph->array_count; entry++) {
        if (entry->array->written || !entry->read_first || entry->partly_first ||
            entry->array->planned_length == 0)
            continue;
        const sw_op *op = &entry->first_node->op;
        return SW_FAIL(SW_ERROR_UNWRITTEN, "%s: %s: %s has never been written", function,
                       sw_label_phrase(&op->label).text,
                       sw_operand_phrase(op->operands[entry->first_operand].name).text);
    }
    return SW_OK;
}

static sw_task *lone_task(const sw_node *node, const sw_placement *placement)
{
    for (size_t p = 0; p < node->patches.count; p++)
        memcpy(node->patches.items[p].to, node->patches.items[p].from, node->patches.items[p].size);
    return sw_task_create_recorded(&node->op, placement, node->rank);
}

static sw_status make_task(sw_graph *graph, const sw_unit *unit, const sw_queue *queue, sw_task **task)
{
    const sw_node *node = unit->node;
    sw_placement placement = queue->placement;
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++)
        placement.allowed[side] =
            node->placement.allowed[side] && (placement.allowed[side] || node->op.on_host);
    if (!placement.allowed[SW_SIDE_CPU] && !placement.allowed[SW_SIDE_GPU])
        return SW_FAIL(SW_ERROR_UNAVAILABLE,
                       "%s: %s was recorded for the %s only, which this queue does not allow", function,
                       sw_label_phrase(&node->op.label).text,
                       node->placement.allowed[SW_SIDE_CPU] ? "CPU" : "GPU");
    *task = unit->bundle ? sw_bundle_task(unit->bundle, graph, &placement) : lone_task(node, &placement);
    return *task ? sw_task_check_fit(*task) : SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
}

static sw_status prepare_arrays(const sw_graph *graph, sw_queue *queue)
{
    for (const sw_graph_array *entry = graph->arrays; entry < graph->arrays + graph->array_count; entry++)
        if (!entry->array->written && entry->read_first)
            SW_TRY(sw_submit_zeros(queue, entry->array));
    for (const sw_graph_array *entry = graph->arrays; entry < graph->arrays + graph->array_count; entry++) {
        atomic_store_explicit(&entry->array->usage.uses_per_launch, entry->free_units, memory_order_relaxed);
        if (!entry->written)
            continue;
        entry->array->written = true;
        entry->array->planned_facts = 0;
        entry->array->length_is_planned &= !entry->resized;
    }
    return SW_OK;
}

static sw_status launch(sw_queue *queue, sw_graph *graph)
{
    if (graph->recording || queue->recording)
        return SW_FAIL(SW_ERROR_STATE, "%s: the %s is still recording", function,
                       graph->recording ? "graph" : "queue");
    SW_TRY(bring_up_to_date(graph));
    if (sw_graph_add_round(graph, queue))
        return SW_OK;
    SW_TRY(check_written(graph));

    sw_task **tasks = calloc(graph->unit_count + 1, sizeof(sw_task *));
    if (!tasks)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    sw_status status = SW_OK;
    for (size_t i = 0; i < graph->unit_count && status == SW_OK; i++)
        status = make_task(graph, &graph->units[i], queue, &tasks[i]);
    if (status == SW_OK)
        status = prepare_arrays(graph, queue);
    sw_pending_lock();
    const uint64_t sequence = sw_pending_count.sequence + 1;
    sw_pending_unlock();
    for (size_t i = 0; i < graph->unit_count && tasks[i]; i++) {
        tasks[i]->failed_at.sequence = sequence;
        tasks[i]->job.recorded = true;
        if (status == SW_OK)
            sw_task_submit(tasks[i], queue, NULL);
        else
            tasks[i]->dispose(tasks[i]);
    }
    free((void *)tasks);
    return status;
}

sw_status sw_graph_launch(sw_queue *queue, sw_graph *graph)
{
    SW_REQUIRE(queue);
    SW_REQUIRE(graph);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    if (graph->runner != queue->runner)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the graph belongs to another runner than the queue", function);
    sw_pending_throttle();
    sw_order_lock();
    const sw_status status = launch(queue, graph);
    sw_order_unlock();
    return status == SW_OK ? sw_queue_after_submission(queue) : status;
}
