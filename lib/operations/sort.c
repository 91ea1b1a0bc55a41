#include "codelets/sort/sort.h"
#include "lib/operations/combiner.h"

#include <inttypes.h>
#include <starweave/sort.h>

static sw_operand begin(sw_op *op, const char *function, sw_queue *queue, sw_array *keys, sw_sort_order order)
{
    sw_op_begin(op, queue, function, &sw_sort_codelet);
    if (order != SW_ASCENDING && order != SW_DESCENDING)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "%d is not a sort order", (int)order);
    const sw_operand operand = sw_op_array(op, "keys", keys, SW_READ, SW_RULE_COUNT, 0);
    const sw_view *view = sw_op_view(op, operand);
    if (view->item_size != view->scalar_size)
        sw_op_refuse(op, SW_ERROR_TYPE, "keys has width %u, but must have width 1",
                     view->item_size / view->scalar_size);
    return operand;
}

/* Keys of one byte take one pass, which has no second buffer to go through. */
static bool sorts_in_place(const sw_op *op, sw_operand keys)
{
    return sw_op_view(op, keys)->item_size > 1;
}

static void add_sorted_keys(sw_op *op, sw_operand operand, const char *noun, sw_array *dst,
                            const sw_array *keys)
{
    sw_op_expect_alike(op, sw_op_array(op, noun, dst, SW_WRITE, SW_RULE_SET, 1), operand);
    if (dst == keys && sorts_in_place(op, operand))
        sw_op_allow_in_place(op, operand);
}

static sw_status submit(sw_op *op, sw_operand keys, sw_sort_kind kind, sw_sort_order order)
{
    const sw_sorting sorting = {.ranking = sw_ranking_of(sw_op_view(op, keys), order == SW_DESCENDING),
                                .kind = kind};
    sw_op_copied_value(op, &sorting, NULL, sizeof sorting, _Alignof(sw_sorting));
    return sw_op_submit(op);
}

sw_status sw_sort(sw_queue *queue, sw_array *dst, sw_array *keys, sw_sort_order order)
{
    sw_op op;
    const sw_operand by = begin(&op, __func__, queue, keys, order);
    add_sorted_keys(&op, by, "the destination", dst, keys);
    return submit(&op, by, SW_SORT_KEYS, order);
}

sw_status sw_sort_by_key(sw_queue *queue, sw_array *dst_keys, sw_array *dst_values, sw_array *keys,
                         sw_array *values, sw_sort_order order)
{
    sw_op op;
    const sw_operand by = begin(&op, __func__, queue, keys, order);
    add_sorted_keys(&op, by, "dst_keys", dst_keys, keys);
    const sw_operand from = sw_op_array(&op, "values", values, SW_READ, SW_RULE_EQUAL, 1);
    const sw_operand to = sw_op_array(&op, "dst_values", dst_values, SW_WRITE, SW_RULE_SET, 1);
    sw_op_expect_alike(&op, to, from);
    const size_t size = sw_op_view(&op, from)->item_size;
    const bool carries = (size == sizeof(uint32_t) || size == sizeof(uint64_t)) &&
                         sw_op_alignment(&op, from) >= size && sw_op_alignment(&op, to) >= size;
    if (carries && dst_values == values && sorts_in_place(&op, by))
        sw_op_allow_in_place(&op, from);
    return submit(&op, by, carries ? SW_SORT_CARRYING : SW_SORT_GATHERING, order);
}

static void expect_positions(sw_op *op, const sw_view *dst, const sw_view *keys)
{
    const uint64_t most = sw_min(dst->capacity, keys->capacity);
    if (dst->scalar >= SW_F32 || dst->scalar_size < sizeof(int32_t) || dst->item_size != dst->scalar_size)
        sw_op_refuse(
            op, SW_ERROR_TYPE,
            "the destination has scalar type %s and width %u, but must hold single 32- or 64-bit integers",
            sw_scalar_name(dst->scalar), dst->item_size / dst->scalar_size);
    else if (sw_index_limit(dst, most) < most)
        sw_op_refuse(op, SW_ERROR_TYPE,
                     "the destination has scalar type %s, which cannot number %" PRIu64 " items",
                     sw_scalar_name(dst->scalar), most);
}

sw_status sw_sort_indexes(sw_queue *queue, sw_array *dst, sw_array *keys, sw_sort_order order)
{
    sw_op op;
    const sw_operand by = begin(&op, __func__, queue, keys, order);
    const sw_operand to = sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_SET, 1);
    sw_op_flag(&op, to, SW_VIEW_POSITIONS);
    expect_positions(&op, sw_op_view(&op, to), sw_op_view(&op, by));
    return submit(&op, by, SW_SORT_POSITIONS, order);
}
