/* A graph's life: recording it, and destroying it. */
#include "lib/graph/graph.h"

/* Makes room for one more item in a list whose room is the next power of two. */
static bool grow(void *list, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return true;
    void *items = NULL;
    memcpy(&items, list, sizeof items);
    // cppcheck-suppress memleakOnRealloc ; the caller still holds the old block
    items = reallocarray(items, count ? 2 * count : 1, item_size);
    if (items)
        memcpy(list, &items, sizeof items);
    return items != NULL;
}

static bool is_parameter(const sw_graph *graph, const sw_op_value_piece *piece)
{
    for (size_t i = 0; i < graph->parameter_count; i++) {
        const sw_region *region = &graph->parameters[i];
        const size_t offset = (uintptr_t)piece->origin - (uintptr_t)region->start;
        if (offset < region->size && piece->size <= region->size - offset)
            return true;
    }
    return false;
}

static void free_node(sw_node *node)
{
    if (!node)
        return;
    free(node->op.operands);
    free(node->values);
    free(node);
}

static sw_node *copy_node(const sw_graph *graph, const sw_op *op)
{
    sw_node *node = calloc(1, sizeof *node);
    if (!node)
        return NULL;
    memcpy(&node->op, op, offsetof(sw_op, pieces));
    node->op.queue = NULL;
    node->op.operands = calloc(op->operand_count + 1, sizeof *op->operands);
    node->values = malloc(op->values_size + 1);
    node->placement = sw_op_placement(op);
    node->rank = graph->node_count;
    if (!node->op.operands || !node->values) {
        free_node(node);
        return NULL;
    }
    memcpy(node->op.operands, op->operands, op->operand_count * sizeof *op->operands);
    for (uint32_t p = 0; p < op->piece_count; p++) {
        sw_op_value_piece piece = op->pieces[p];
        memcpy(node->values + piece.offset, piece.data, piece.size);
        if (!is_parameter(graph, &piece))
            piece.origin = NULL;
        piece.data = piece.origin ? piece.origin : node->values + piece.offset;
        node->op.pieces[p] = piece;
    }
    return node;
}

size_t sw_graph_array_index(const sw_graph *graph, const sw_array *array)
{
    // The array's note is right unless another graph has used it since.
    size_t at = array->graph_slot;
    if (at < graph->array_count && graph->arrays[at].array == array)
        return at;
    for (at = array->was_recorded ? 0 : graph->array_count;
         at < graph->array_count && graph->arrays[at].array != array;)
        at++;
    return at;
}

static bool list_array(sw_graph *graph, sw_array *array)
{
    array->graph_slot = sw_graph_array_index(graph, array);
    if (array->graph_slot < graph->array_count)
        return true;
    if (!grow(&graph->arrays, graph->array_count, sizeof *graph->arrays))
        return false;
    sw_array_retain(array);
    array->was_recorded = true;
    if (array->is_temporary)
        array->belongs_to_graph = true;
    graph->arrays[graph->array_count++] = (sw_graph_array){.array = array};
    return true;
}

static void note_use(sw_graph *graph, const sw_node *node, sw_operand operand)
{
    const sw_view *view = &node->op.operands[operand].view;
    sw_graph_array *entry = &graph->arrays[node->op.operands[operand].array->graph_slot];
    if (!entry->first_node)
        entry->first_node = node;
    if (entry->first_node == node && (view->flags & SW_VIEW_READ)) {
        entry->first_operand = operand;
        entry->partly_first = (view->flags & SW_VIEW_WRITE) && (entry->partly_first || !entry->read_first);
        entry->read_first = true;
    }
    entry->written |= (view->flags & SW_VIEW_WRITE) != 0;
    entry->resized |= !sw_rule_keeps_length(view->rule);
}

static sw_status record(sw_graph *graph, const sw_op *op)
{
    sw_node *node = copy_node(graph, op);
    bool stored = node && grow(&graph->nodes, graph->node_count, sizeof(sw_node *));
    for (uint32_t v = 0; v < op->operand_count && stored; v++)
        stored = list_array(graph, op->operands[v].array);
    if (!stored) {
        free_node(node);
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", sw_label_phrase(&op->label).text);
    }
    graph->nodes[graph->node_count++] = node;
    for (uint32_t v = 0; v < op->operand_count; v++)
        note_use(graph, node, v);
    return SW_OK;
}

sw_status sw_graph_begin(sw_queue *queue, sw_graph **graph)
{
    SW_REQUIRE(graph);
    *graph = NULL;
    SW_REQUIRE(queue);
    sw_graph *created = malloc(sizeof *created);
    if (!created)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
    *created = (sw_graph){.runner = queue->runner, .recording = queue, .placement = queue->placement};
    sw_order_lock();
    if (!queue->recording) {
        queue->record = record;
        queue->recording = *graph = created;
        sw_list_append(&queue->runner->graphs, &created->in_runner);
    }
    sw_order_unlock();
    if (*graph)
        return SW_OK;
    free(created);
    return SW_FAIL(SW_ERROR_STATE, "%s: the queue is recording another graph", __func__);
}

sw_status sw_graph_parameter(sw_graph *graph, const void *values, size_t size)
{
    SW_REQUIRE(graph);
    SW_REQUIRE(values);
    sw_status status = SW_OK;
    sw_order_lock();
    if (!graph->recording)
        status = SW_FAIL(SW_ERROR_STATE, "%s: the recording has ended; name parameters before their use",
                         __func__);
    else if (!grow(&graph->parameters, graph->parameter_count, sizeof *graph->parameters))
        status = SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
    else
        graph->parameters[graph->parameter_count++] = (sw_region){values, size};
    sw_order_unlock();
    return status;
}

static void stop_recording(sw_graph *graph)
{
    if (graph->recording)
        graph->recording->recording = NULL;
    graph->recording = NULL;
}

sw_status sw_graph_end(sw_graph *graph)
{
    SW_REQUIRE(graph);
    sw_order_lock();
    const bool was_recording = graph->recording != NULL;
    stop_recording(graph);
    const sw_status status = was_recording
                                 ? sw_graph_plan(__func__, graph)
                                 : SW_FAIL(SW_ERROR_STATE, "%s: the graph is not recording", __func__);
    sw_order_unlock();
    return status;
}

sw_status sw_graph_get_info(const sw_graph *graph, sw_graph_info *info)
{
    SW_REQUIRE(graph);
    SW_REQUIRE(info);
    sw_order_lock();
    const bool planned = graph->planned;
    *info = (sw_graph_info){.operation_count = graph->node_count, .task_count = graph->unit_count};
    sw_order_unlock();
    return planned ? SW_OK : SW_FAIL(SW_ERROR_STATE, "%s: the recording has not ended well", __func__);
}

sw_status sw_graph_destroy(sw_graph *graph)
{
    if (!graph)
        return SW_OK;
    sw_order_lock();
    stop_recording(graph);
    sw_graph_drop_plan(graph);
    sw_list_remove(&graph->in_runner);
    sw_order_unlock();
    for (size_t i = 0; i < graph->array_count; i++) {
        sw_array *array = graph->arrays[i].array;
        if (array->belongs_to_graph) {
            array->belongs_to_graph = false;
            sw_array_discard(array);
        }
        sw_array_unreference(array);
    }
    for (size_t i = 0; i < graph->node_count; i++)
        free_node(graph->nodes[i]);
    free((void *)graph->nodes);
    free(graph->parameters);
    free(graph->arrays);
    free(graph);
    return SW_OK;
}
