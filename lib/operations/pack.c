#include "codelets/pack/pack.h"
#include "codelets/scatter_combine/scatter_combine.h"
#include "codelets/unpack/unpack.h"
#include "lib/operations/combiner.h"
#include "lib/runtime/objects.h"

#include <starweave/pack.h>
#include <stdlib.h>

enum {
    MOST_BYTES_PER_POSITION = (1 << SW_FAULT_BITS) - 1
};

/* Bytes per position: in all, and before the next field of each size of scalar. */
typedef struct layout {
    uint64_t total;
    uint64_t before[SW_SIZE_CLASSES];
} layout;

typedef struct field_shape {
    int size_class;
    size_t item_size;
} field_shape;

static field_shape shape_of(const sw_array *field)
{
    return (field_shape){sw_size_class(sw_scalar_size(field->scalar)), field->contents.item_size};
}

/* It passes over what is NULL, which its callers refuse. */
static layout layout_of(sw_array *const *fields, size_t count)
{
    layout made = {0};
    for (size_t f = 0; fields && f < count && fields[f]; f++) {
        const field_shape shape = shape_of(fields[f]);
        made.total += shape.item_size;
        for (int smaller = 0; smaller < shape.size_class; smaller++)
            made.before[smaller] += shape.item_size;
    }
    return made;
}

/* Fields take their places in the caller's order. */
static uint64_t take_place(layout *places, const sw_array *field)
{
    const field_shape shape = shape_of(field);
    places->before[shape.size_class] += shape.item_size;
    return places->before[shape.size_class] - shape.item_size;
}

static void add_arrays(sw_op *op, sw_array *packed, sw_array *const *fields, size_t count, sw_array *indexes)
{
    const bool packs = op->codelet == &sw_pack_codelet;
    const char *noun = packs ? "the destination" : "the source";
    layout places = layout_of(fields, count);
    sw_op_indexes(op, indexes, 1);
    if (places.total > MOST_BYTES_PER_POSITION)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "one item of every field must total less than 16 MiB");
    const sw_view *bytes = sw_op_view(op, sw_op_array(op, noun, packed, packs ? SW_WRITE : SW_READ,
                                                      packs ? SW_RULE_SET : SW_RULE_EQUAL, places.total));
    if (bytes->scalar != SW_U8 || bytes->item_size != 1)
        sw_op_refuse(op, SW_ERROR_TYPE, "%s has scalar type %s and width %u, but must have u8 and 1", noun,
                     sw_scalar_name(bytes->scalar), bytes->item_size / bytes->scalar_size);
    const sw_operand first =
        sw_op_arrays(op, "field", fields, count, packs ? SW_READ : SW_READ_WRITE, SW_RULE_ANY, 0);
    for (size_t f = 0; f < count && op->status == SW_OK; f++)
        op->operands[first + f].view.parameter = take_place(&places, fields[f]);
}

sw_status sw_pack(sw_queue *queue, sw_array *dst, sw_array *const *fields, size_t count, sw_array *indexes)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_pack_codelet);
    add_arrays(&op, dst, fields, count, indexes);
    return sw_op_submit(&op);
}

sw_status sw_unpack(sw_queue *queue, sw_array *const *fields, size_t count, sw_array *src, sw_array *indexes)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_unpack_codelet);
    add_arrays(&op, src, fields, count, indexes);
    return sw_op_submit(&op);
}

sw_status sw_unpack_combine(sw_queue *queue, sw_array *const *fields, size_t count, sw_array *src,
                            sw_array *indexes, sw_reduction reduction)
{
    sw_op op;
    sw_op_begin(&op, queue, __func__, &sw_scatter_combine_codelet);
    sw_op_expect_reduction(&op, reduction, false);
    add_arrays(&op, src, fields, count, indexes);
    sw_combiner *combiners = op.status == SW_OK ? calloc(count + 1, sizeof *combiners) : NULL;
    if (!combiners)
        sw_op_refuse(&op, SW_ERROR_MEMORY, "out of memory");
    for (size_t f = 0; combiners && f < count; f++)
        combiners[f] = sw_combiner_of(sw_op_view(&op, SW_FIRST_FIELD + f), reduction);
    sw_op_copied_value(&op, combiners, NULL, count * sizeof *combiners, _Alignof(sw_combiner));
    const sw_status status = sw_op_submit(&op);
    free(combiners);
    return status;
}

static sw_status check_query(const char *function, sw_array *const *fields, size_t count, size_t length,
                             const size_t *result)
{
    if (!result)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the place for the result is NULL", function);
    if (!fields && count > 0)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the list of field arrays is NULL", function);
    for (size_t f = 0; f < count; f++)
        if (!fields[f])
            return SW_FAIL(SW_ERROR_ARGUMENT, "%s: field %zu is NULL", function, f);
    if (length > 0 && layout_of(fields, count).total > SIZE_MAX / length)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the size of %zu items of these fields overflows", function,
                       length);
    return SW_OK;
}

sw_status sw_pack_size(sw_array *const *fields, size_t count, size_t length, size_t *bytes)
{
    SW_TRY(check_query(__func__, fields, count, length, bytes));
    *bytes = layout_of(fields, count).total * length;
    return SW_OK;
}

sw_status sw_pack_offset(sw_array *const *fields, size_t count, size_t length, size_t field, size_t *offset)
{
    SW_TRY(check_query(__func__, fields, count, length, offset));
    if (field >= count)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: there is no field %zu among %zu", __func__, field, count);
    layout places = layout_of(fields, count);
    for (size_t f = 0; f <= field; f++)
        *offset = take_place(&places, fields[f]) * length;
    return SW_OK;
}
