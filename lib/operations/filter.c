#include "codelets/filter/filter.h"
#include "lib/operations/filter_selector.h"

#include <inttypes.h>

/* Ends an operation whose `lanes` sources and destinations have been added. */
static sw_status submit_lanes(sw_op *op, uint32_t lanes, const sw_selector *selector)
{
    for (uint32_t lane = 0; lane < lanes; lane++)
        sw_op_expect_alike(op, lanes + lane, lane);
    sw_filter_layout layout = {.form = SW_FILTER_ITEMS, .lane_count = lanes};
    sw_op_selector(op, selector, &layout);
    return sw_op_submit(op);
}

sw_status sw_filter(sw_queue *queue, sw_array *dst, sw_array *src, sw_selector selector)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_filter_codelet);
    sw_op_allow_in_place(&op, sw_op_array(&op, "the source", src, SW_READ, SW_RULE_COUNT, 0));
    sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_KEPT, 0);
    return submit_lanes(&op, 1, &selector);
}

sw_status sw_partition(sw_queue *queue, sw_array *kept, sw_array *rest, sw_array *src, sw_selector selector)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_partition_codelet);
    sw_op_allow_in_place(&op, sw_op_array(&op, "the source", src, SW_READ, SW_RULE_COUNT, 0));
    sw_op_allow_in_place(&op, sw_op_array(&op, "the source", src, SW_READ, SW_RULE_ANY, 0));
    // The lane that overwrites the source must be the last.
    if (kept != src)
        sw_op_array(&op, "kept", kept, SW_WRITE, SW_RULE_KEPT, 0);
    sw_op_array(&op, "rest", rest, SW_WRITE, SW_RULE_REJECTED, 0);
    if (kept == src)
        sw_op_array(&op, "kept", kept, SW_WRITE, SW_RULE_KEPT, 0);
    return submit_lanes(&op, 2, &selector);
}

sw_status sw_filter_many(sw_queue *queue, sw_array *const *destinations, sw_array *const *sources,
                         size_t count, sw_selector selector)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_filter_codelet);
    sw_op_arrays(&op, "source", sources, count, SW_READ, SW_RULE_EQUAL, 1);
    sw_op_arrays(&op, "destination", destinations, count, SW_WRITE, SW_RULE_KEPT, 0);
    if (op.status != SW_OK || count == 0)
        return submit_lanes(&op, 0, &selector);
    op.operands[0].view.rule = SW_RULE_COUNT;
    for (sw_operand lane = 0; lane < count; lane++)
        if (destinations[lane] == sources[lane])
            sw_op_allow_in_place(&op, lane);
    return submit_lanes(&op, (uint32_t)count, &selector);
}

static void check_index_list(sw_op *op, const sw_view *list, uint64_t positions)
{
    if (list->scalar >= SW_F32 || list->scalar_size < sizeof(int32_t))
        sw_op_refuse(op, SW_ERROR_TYPE,
                     "the destination has scalar type %s, but must hold 32- or 64-bit integers",
                     sw_scalar_name(list->scalar));
    else if (list->item_size != list->scalar_size)
        sw_op_refuse(op, SW_ERROR_TYPE, "the destination has width %u, but must have width 1",
                     list->item_size / list->scalar_size);
    else if (sw_index_limit(list, positions) < positions)
        sw_op_refuse(op, SW_ERROR_TYPE,
                     "the destination has scalar type %s, which cannot hold all of the selector's %" PRIu64
                     " positions",
                     sw_scalar_name(list->scalar), positions);
}

sw_status sw_filter_indexes(sw_queue *queue, sw_array *dst, sw_selector selector)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_filter_indexes_codelet);
    const sw_operand list = sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_KEPT, 0);
    sw_op_flag(&op, list, SW_VIEW_ASCENDS);
    sw_filter_layout layout = {.form = SW_FILTER_INDEXES};
    sw_op_selector(&op, &selector, &layout);
    check_index_list(&op, sw_op_view(&op, list), sw_op_view(&op, layout.selector_view)->capacity);
    return sw_op_submit(&op);
}
