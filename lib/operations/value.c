#include "lib/operations/value.h"

#include "lib/runtime/objects.h"

#include <stdio.h>

static bool is_bytes(sw_pointee_ given)
{
    return given.size == 1 && !given.scalar;
}

static bool has_scalar(sw_pointee_ given, sw_scalar scalar, size_t bytes)
{
    if (!given.scalar || given.scalar == scalar)
        return true;
    // An item of bytes may hold anything of its size.
    if (sw_scalar_size(scalar) == 1 && given.size == bytes)
        return true;
    return scalar < SW_F32 &&
           (given.scalar == SW_OTHER_SCALAR_ ||
            (given.scalar < SW_F32 && sw_scalar_size(given.scalar) == sw_scalar_size(scalar)));
}

static bool has_type(sw_pointee_ given, sw_scalar scalar, size_t bytes)
{
    const bool has_size = given.size > bytes ? given.may_be_longer
                                             : given.size > 0 && bytes % given.size == 0 &&
                                                   given.size % sw_scalar_size(scalar) == 0;
    return is_bytes(given) || (has_size && has_scalar(given, scalar, bytes));
}

bool sw_pointee_holds(sw_pointee_ given, sw_scalar scalar, size_t bytes)
{
    return given.room >= bytes && has_type(given, scalar, bytes);
}

typedef struct type_phrase {
    char text[96];
} type_phrase;

static type_phrase phrase_of(sw_scalar scalar, size_t bytes)
{
    type_phrase phrase;
    const size_t size = sw_scalar_size(scalar);
    if (size == 0)
        snprintf(phrase.text, sizeof phrase.text, "%zu byte%s%s", bytes, bytes == 1 ? "" : "s",
                 scalar ? " of a pointer, an enumeration or an unsupported number" : "");
    else if (bytes == size)
        snprintf(phrase.text, sizeof phrase.text, "%s", sw_scalar_name(scalar));
    else
        snprintf(phrase.text, sizeof phrase.text, "%s[%zu] (%zu bytes)", sw_scalar_name(scalar), bytes / size,
                 bytes);
    return phrase;
}

void sw_op_expect_pointee(sw_op *op, const char *noun, sw_pointee_ given, sw_scalar scalar, size_t bytes)
{
    if (!sw_pointee_holds(given, scalar, bytes))
        sw_op_refuse(op, SW_ERROR_TYPE, "%s points to %s, but must point to %s", noun,
                     phrase_of(given.scalar, has_type(given, scalar, bytes) ? given.room : given.size).text,
                     phrase_of(scalar, bytes).text);
}

sw_status sw_check_items(const char *caller, const void *items, sw_pointee_ given, const sw_array *array,
                         size_t count)
{
    const size_t item_size = array->contents.item_size;
    if (count == 0)
        return SW_OK;
    if (!items)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: items is NULL", caller);
    if (count > PTRDIFF_MAX / item_size)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: count is %zu, as if it were negative", caller, count);
    const size_t bytes = count * item_size;
    // One struct may hold them all.
    const bool typed = has_type(given, array->scalar, given.size == bytes ? bytes : item_size);
    if (typed && given.room >= bytes)
        return SW_OK;
    return SW_FAIL(SW_ERROR_TYPE, "%s: items points to %s, but must point to %s", caller,
                   phrase_of(given.scalar, typed ? given.room : given.size).text,
                   phrase_of(array->scalar, bytes).text);
}

size_t sw_op_item(sw_op *op, const char *noun, const void *item, sw_pointee_ given, sw_operand operand)
{
    const sw_view *view = sw_op_view(op, operand);
    if (item)
        sw_op_expect_pointee(op, noun, given, view->scalar, view->item_size);
    return sw_op_value(op, noun, item, view->item_size, view->scalar_size);
}
