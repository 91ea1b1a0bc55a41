#include "codelets/write/write.h"
#include "lib/operations/value.h"
#include "lib/runtime/objects.h"
#include "lib/runtime/submit.h"

#include <starweave/move.h>

/* A step's values take as much scratch memory on a GPU, so a longer write is several steps. */
enum {
    MOST_BYTES_PER_STEP = (4 << 20) - 4096
};

static sw_operand add_range(sw_op *op, sw_array *array, size_t first, size_t count)
{
    op->count = count;
    return sw_op_array(op, "the array", array, SW_READ_WRITE, SW_RULE_RANGE, first);
}

static sw_status submit_part(sw_op *op, const char *items, sw_write_part part)
{
    sw_op_copied_value(op, &part, NULL, sizeof part, _Alignof(sw_write_part));
    if (part.bytes > 0)
        sw_op_value(op, "items", items + part.offset, part.bytes, 1);
    return sw_op_submit(op);
}

sw_status sw_array_write_typed_(sw_queue *queue, sw_array *array, size_t first, size_t count,
                                const void *items, sw_pointee_ items_type)
{
    sw_op op;
    sw_op_begin(&op, queue, "sw_array_write", &sw_write_codelet);
    const sw_operand range = add_range(&op, array, first, count);
    if (op.status == SW_OK)
        sw_op_check(&op, sw_check_items(sw_label_phrase(&op.label).text, items, items_type, array, count));
    const size_t bytes = op.status == SW_OK ? count * sw_op_view(&op, range)->item_size : 0;

    // Where the length is not known yet, a step is copied before it is checked, so a wild count stops here.
    if (op.status == SW_OK && count > array->capacity)
        sw_op_refuse(&op, SW_ERROR_LENGTH,
                     "the range has %zu items from item %zu on, but the array has capacity %zu", count, first,
                     (size_t)array->capacity);
    size_t offset = 0;
    for (; op.status == SW_OK && bytes - offset > MOST_BYTES_PER_STEP; offset += MOST_BYTES_PER_STEP) {
        sw_op earlier;
        sw_op_begin_helper(&earlier, &op, &sw_write_codelet);
        add_range(&earlier, array, first, count);
        sw_op_check(&op, submit_part(&earlier, items, (sw_write_part){offset, MOST_BYTES_PER_STEP}));
    }
    return submit_part(&op, items, (sw_write_part){offset, bytes - offset});
}

sw_status(sw_array_write)(sw_queue *queue, sw_array *array, size_t first, size_t count, const void *items)
{
    return sw_array_write_typed_(queue, array, first, count, items, sw_unknown_pointee);
}
