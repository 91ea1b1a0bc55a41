#include "codelets/fill/fill.h"
#include "codelets/fill_indexed/fill_indexed.h"
#include "lib/operations/value.h"

#include <starweave/move.h>

/* Adds the item that the destinations, which are the operands from `first` on, are set to. */
static sw_status submit_with_item(sw_op *op, sw_operand first, const void *item, sw_pointee_ item_type)
{
    sw_op_expect_all_alike(op, first);
    if (first < op->operand_count)
        sw_op_item(op, "item", item, item_type, first);
    else
        sw_op_value(op, "item", item, 0, 1);
    return sw_op_submit(op);
}

sw_status sw_fill_typed_(sw_queue *queue, sw_array *dst, const void *item, sw_pointee_ item_type)
{
    sw_op op;
    sw_op_begin(&op, queue, "sw_fill", &sw_fill_codelet);
    return submit_with_item(&op, sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_COUNT, 0), item,
                            item_type);
}

sw_status(sw_fill)(sw_queue *queue, sw_array *dst, const void *item)
{
    return sw_fill_typed_(queue, dst, item, sw_unknown_pointee);
}

sw_status sw_fill_range_typed_(sw_queue *queue, sw_array *dst, size_t first, size_t count, const void *item,
                               sw_pointee_ item_type)
{
    sw_op op;
    sw_op_begin(&op, queue, "sw_fill_range", &sw_fill_codelet);
    op.count = count;
    return submit_with_item(
        &op, sw_op_array(&op, "the destination", dst, SW_READ_WRITE, SW_RULE_RANGE, first), item, item_type);
}

sw_status(sw_fill_range)(sw_queue *queue, sw_array *dst, size_t first, size_t count, const void *item)
{
    return sw_fill_range_typed_(queue, dst, first, count, item, sw_unknown_pointee);
}

sw_status sw_fill_multi_typed_(sw_queue *queue, sw_array *const *destinations, size_t count, const void *item,
                               sw_pointee_ item_type)
{
    sw_op op;
    sw_op_begin(&op, queue, "sw_fill_multi", &sw_fill_codelet);
    return submit_with_item(&op,
                            sw_op_arrays(&op, "destination", destinations, count, SW_WRITE, SW_RULE_ANY, 0),
                            item, item_type);
}

sw_status(sw_fill_multi)(sw_queue *queue, sw_array *const *destinations, size_t count, const void *item)
{
    return sw_fill_multi_typed_(queue, destinations, count, item, sw_unknown_pointee);
}

sw_status sw_fill_indexed_typed_(sw_queue *queue, sw_array *dst, sw_array *indexes, const void *item,
                                 sw_pointee_ item_type)
{
    sw_op op;
    sw_op_begin(&op, queue, "sw_fill_indexed", &sw_fill_indexed_codelet);
    sw_op_indexes(&op, indexes, 1);
    return submit_with_item(&op, sw_op_array(&op, "the destination", dst, SW_READ_WRITE, SW_RULE_ANY, 0),
                            item, item_type);
}

sw_status(sw_fill_indexed)(sw_queue *queue, sw_array *dst, sw_array *indexes, const void *item)
{
    return sw_fill_indexed_typed_(queue, dst, indexes, item, sw_unknown_pointee);
}

sw_status sw_fill_indexed_multi_typed_(sw_queue *queue, sw_array *const *destinations, size_t count,
                                       sw_array *pairs, const void *item, sw_pointee_ item_type)
{
    sw_op op;
    sw_op_begin(&op, queue, "sw_fill_indexed_multi", &sw_fill_indexed_codelet);
    sw_op_indexes(&op, pairs, 2);
    return submit_with_item(
        &op, sw_op_arrays(&op, "destination", destinations, count, SW_READ_WRITE, SW_RULE_ANY, 0), item,
        item_type);
}

sw_status(sw_fill_indexed_multi)(sw_queue *queue, sw_array *const *destinations, size_t count,
                                 sw_array *pairs, const void *item)
{
    return sw_fill_indexed_multi_typed_(queue, destinations, count, pairs, item, sw_unknown_pointee);
}

sw_status sw_set_length(sw_queue *queue, sw_array *array, size_t length)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_fill_codelet);
    sw_op_array(&op, "the array", array, length == 0 ? SW_WRITE : SW_READ_WRITE, SW_RULE_FIXED, length);
    return sw_op_submit(&op);
}
