#include "codelets/filter/filter.h"
#include "lib/jit/kernel.h"
#include "lib/operations/filter_selector.h"

#include <inttypes.h>

enum {
    WIDEST_NARROW_ITEM = 16
};

static void begin(sw_op *op, sw_queue *queue, const char *function, sw_codelet *codelet,
                  const sw_filter_layout *layout)
{
    sw_op_begin(op, queue, function, codelet);
    sw_op_copied_value(op, layout, NULL, sizeof *layout, _Alignof(sw_filter_layout));
}

static sw_status submit(sw_op *op, sw_filter_layout *layout)
{
    const sw_kernel *predicate = layout->selection.kernel;
    const sw_kernel *setter = layout->setter.kernel;
    sw_op_check_kernel(op, &layout->selection, NULL);
    sw_op_check_kernel(op, &layout->setter, NULL);
    if (op->status == SW_OK && (predicate || setter)) {
        const sw_kernel *leading = setter ? setter : predicate;
        const char *frame = sw_filter_frame(layout, layout->lane_count ? sw_op_view(op, 0)->item_size : 0);
        layout->program = sw_op_program(op, leading, setter ? predicate : NULL, frame);
        op->model = sw_kernel_model(leading);
    }
    return sw_op_submit(op);
}

/* Whether the operands so far, which are alike, hold aligned words. */
static bool is_narrow(const sw_op *op)
{
    const size_t size = sw_op_view(op, 0)->item_size;
    for (sw_operand operand = 0; operand < op->operand_count; operand++)
        if (sw_op_alignment(op, operand) < size)
            return false;
    return WIDEST_NARROW_ITEM % size == 0;
}

/* Ends an operation whose sources and destinations have been added. */
static sw_status submit_lanes(sw_op *op, sw_filter_layout *layout, bool one_source,
                              const sw_selector *selector)
{
    layout->lane_count = op->operand_count / 2;
    for (uint32_t lane = 0; lane < layout->lane_count; lane++)
        sw_op_expect_alike(op, layout->lane_count + lane, lane);
    layout->form = one_source && is_narrow(op) ? SW_FILTER_NARROW : SW_FILTER_GENERAL;
    sw_op_selector(op, selector, layout);
    return submit(op, layout);
}

static void add_source(sw_op *op, sw_array *src)
{
    sw_op_allow_in_place(op, sw_op_array(op, "the source", src, SW_READ, SW_RULE_EQUAL, 1));
}

sw_status sw_filter(sw_queue *queue, sw_array *dst, sw_array *src, sw_selector selector)
{
    sw_op op;
    sw_filter_layout layout = {0};
    begin(&op, queue, __func__, &sw_filter_codelet, &layout);
    add_source(&op, src);
    sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_KEPT, 0);
    return submit_lanes(&op, &layout, true, &selector);
}

sw_status sw_partition(sw_queue *queue, sw_array *kept, sw_array *rest, sw_array *src, sw_selector selector)
{
    sw_op op;
    sw_filter_layout layout = {0};
    begin(&op, queue, __func__, &sw_partition_codelet, &layout);
    // Two lanes, of which one that overwrites the source must be the last.
    add_source(&op, src);
    add_source(&op, src);
    if (kept != src)
        sw_op_array(&op, "kept", kept, SW_WRITE, SW_RULE_KEPT, 0);
    sw_op_array(&op, "rest", rest, SW_WRITE, SW_RULE_REJECTED, 0);
    if (kept == src)
        sw_op_array(&op, "kept", kept, SW_WRITE, SW_RULE_KEPT, 0);
    return submit_lanes(&op, &layout, true, &selector);
}

sw_status sw_filter_many(sw_queue *queue, sw_array *const *destinations, sw_array *const *sources,
                         size_t count, sw_selector selector)
{
    sw_op op;
    sw_filter_layout layout = {0};
    begin(&op, queue, __func__, &sw_filter_codelet, &layout);
    sw_op_arrays(&op, "source", sources, count, SW_READ, SW_RULE_EQUAL, 1);
    sw_op_arrays(&op, "destination", destinations, count, SW_WRITE, SW_RULE_KEPT, 0);
    for (sw_operand lane = 0; lane < count && op.status == SW_OK; lane++)
        if (destinations[lane] == sources[lane])
            sw_op_allow_in_place(&op, lane);
    return submit_lanes(&op, &layout, count == 1, &selector);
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
    sw_filter_layout layout = {.form = SW_FILTER_INDEXES};
    begin(&op, queue, __func__, &sw_filter_indexes_codelet, &layout);
    const sw_operand list = sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_KEPT, 0);
    sw_op_flag(&op, list, SW_VIEW_ASCENDS);
    const uint64_t positions = sw_op_selector(&op, &selector, &layout);
    check_index_list(&op, sw_op_view(&op, list), positions);
    return submit(&op, &layout);
}

sw_status sw_for_kept(sw_queue *queue, const sw_kernel *setter, sw_selector selector,
                      const sw_argument *arguments, size_t argument_count)
{
    sw_op op;
    sw_filter_layout layout = {.form = SW_FILTER_SETTER};
    begin(&op, queue, __func__, &sw_for_kept_codelet, &layout);
    layout.setter = sw_op_call(&op, setter, SW_KERNEL_SETTER, arguments, argument_count, NULL);
    sw_op_selector(&op, &selector, &layout);
    return submit(&op, &layout);
}
