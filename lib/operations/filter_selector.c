#include "lib/operations/filter_selector.h"

#include "lib/jit/kernel.h"
#include "lib/operations/value.h"

#include <string.h>

/* Unlikely numbers, so that memory which never held a selector is seldom taken for one. */
typedef enum selector_kind {
    SELECTOR_FLAGS = 0x53574631,
    SELECTOR_KEYS,
    SELECTOR_COMPONENT,
    SELECTOR_PREDICATE,
    SELECTOR_PREDICATE_EACH
} selector_kind;

typedef struct key_fields {
    sw_comparison comparison;
    size_t component;
    const void *origin; /* of the scalar */
    sw_pointee_ type;
    uint64_t scalar;
} key_fields;

typedef struct predicate_fields {
    const sw_kernel *kernel;
    size_t count;
    size_t argument_count;
    bool lacks_arguments;
    bool overflows;
    uint32_t is_array;                        /* a bit for each argument */
    const void *addresses[SW_MAX_PARAMETERS]; /* an array, or where a value came from */
    uint16_t sizes[SW_MAX_PARAMETERS];
    uint8_t scalars[SW_MAX_PARAMETERS];
    char values[SW_SELECTOR_VALUE_BYTES];
} predicate_fields;

typedef struct __attribute__((may_alias)) selector_fields {
    selector_kind kind;
    sw_array *array; /* whose length is the selector's */
    union {
        key_fields keys;
        predicate_fields predicate;
    };
} selector_fields;

_Static_assert(sizeof(selector_fields) <= sizeof(sw_selector), "the fields must fit the public type");

static sw_selector by_keys(selector_kind kind, sw_array *keys, size_t component, sw_comparison comparison,
                           const void *scalar, sw_pointee_ type)
{
    sw_selector selector = {0};
    selector_fields *fields = (selector_fields *)&selector;
    fields->kind = kind;
    fields->array = keys;
    fields->keys =
        (key_fields){.comparison = comparison, .component = component, .origin = scalar, .type = type};
    sw_array_info info;
    if (keys && scalar && sw_array_get_info(keys, &info) == SW_OK &&
        sw_pointee_holds(type, info.scalar, sw_scalar_size(info.scalar)))
        memcpy(&fields->keys.scalar, scalar, sw_scalar_size(info.scalar));
    return selector;
}

sw_selector sw_flagged(sw_array *flags)
{
    return by_keys(SELECTOR_FLAGS, flags, 0, SW_NE, NULL, sw_unknown_pointee);
}

sw_selector sw_where_typed_(sw_array *keys, sw_comparison comparison, const void *scalar,
                            sw_pointee_ scalar_type)
{
    return by_keys(SELECTOR_KEYS, keys, 0, comparison, scalar, scalar_type);
}

sw_selector(sw_where)(sw_array *keys, sw_comparison comparison, const void *scalar)
{
    return sw_where_typed_(keys, comparison, scalar, sw_unknown_pointee);
}

sw_selector sw_where_component_typed_(sw_array *keys, size_t component, sw_comparison comparison,
                                      const void *scalar, sw_pointee_ scalar_type)
{
    return by_keys(SELECTOR_COMPONENT, keys, component, comparison, scalar, scalar_type);
}

sw_selector(sw_where_component)(sw_array *keys, size_t component, sw_comparison comparison,
                                const void *scalar)
{
    return sw_where_component_typed_(keys, component, comparison, scalar, sw_unknown_pointee);
}

static void keep_arguments(predicate_fields *kept, const sw_argument *arguments)
{
    size_t used = 0;
    for (size_t at = 0; at < kept->argument_count && at < SW_MAX_PARAMETERS && !kept->overflows; at++) {
        const sw_argument *argument = &arguments[at];
        kept->addresses[at] = argument->array ? argument->array : argument->value;
        kept->is_array |= argument->array ? 1U << at : 0;
        if (argument->array || !argument->value)
            continue;
        kept->overflows = argument->size > sizeof kept->values - used;
        kept->sizes[at] = kept->overflows ? 0 : (uint16_t)argument->size;
        kept->scalars[at] = (uint8_t)argument->scalar;
        memcpy(kept->values + used, argument->value, kept->sizes[at]);
        used += kept->sizes[at];
    }
}

static sw_selector by_predicate(selector_kind kind, const sw_kernel *predicate, sw_array *array, size_t count,
                                const sw_argument *arguments, size_t argument_count)
{
    sw_selector selector = {0};
    selector_fields *fields = (selector_fields *)&selector;
    fields->kind = kind;
    fields->array = array;
    fields->predicate.kernel = predicate;
    fields->predicate.count = count;
    fields->predicate.argument_count = argument_count;
    fields->predicate.lacks_arguments = !arguments;
    if (arguments)
        keep_arguments(&fields->predicate, arguments);
    return selector;
}

sw_selector sw_satisfying(const sw_kernel *predicate, size_t count, const sw_argument *arguments,
                          size_t argument_count)
{
    return by_predicate(SELECTOR_PREDICATE, predicate, NULL, count, arguments, argument_count);
}

sw_selector sw_satisfying_each(const sw_kernel *predicate, sw_array *array, const sw_argument *arguments,
                               size_t argument_count)
{
    return by_predicate(SELECTOR_PREDICATE_EACH, predicate, array, 0, arguments, argument_count);
}

/* Whether the scalar is signed and the keys are not, or the reverse, and that changes its value. */
static bool changes_sign(const key_fields *keys, const sw_view *view)
{
    const sw_scalar given = keys->type.scalar;
    return given && given < SW_F32 && given != view->scalar && keys->scalar >> (8 * view->scalar_size - 1);
}

static void check_keys(sw_op *op, const selector_fields *fields, const char *noun, const sw_view *view)
{
    const key_fields *keys = &fields->keys;
    const size_t width = view->item_size / view->scalar_size;
    if (fields->kind == SELECTOR_FLAGS && view->scalar >= SW_F32)
        sw_op_refuse(op, SW_ERROR_TYPE, "%s has scalar type %s, but must hold integers", noun,
                     sw_scalar_name(view->scalar));
    else if (fields->kind != SELECTOR_COMPONENT && width != 1)
        sw_op_refuse(op, SW_ERROR_TYPE, "%s has width %zu, but must have width 1; see sw_where_component()",
                     noun, width);
    else if (keys->component >= width)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "the selector's component is %zu, but %s has width %zu",
                     keys->component, noun, width);
    else if (keys->comparison < SW_LT || keys->comparison > SW_NE)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "the selector's comparison is %d, which is no sw_comparison",
                     (int)keys->comparison);
    else if (fields->kind != SELECTOR_FLAGS && !keys->origin)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "the selector's scalar is NULL");
    sw_op_expect_pointee(op, "the selector's scalar", keys->type, view->scalar, view->scalar_size);
    if (changes_sign(keys, view))
        sw_op_refuse(op, SW_ERROR_TYPE, "the selector's scalar has type %s, and %s cannot hold its value",
                     sw_scalar_name(keys->type.scalar), sw_scalar_name(view->scalar));
}

static void add_keys(sw_op *op, const selector_fields *fields, sw_filter_layout *layout)
{
    static const uint8_t relations[] = {[SW_LT] = SW_KEY_BELOW, [SW_LE] = SW_KEY_BELOW | SW_KEY_EQUAL,
                                        [SW_GT] = SW_KEY_ABOVE, [SW_GE] = SW_KEY_ABOVE | SW_KEY_EQUAL,
                                        [SW_EQ] = SW_KEY_EQUAL, [SW_NE] = SW_KEY_BELOW | SW_KEY_ABOVE};
    const char *noun = fields->kind == SELECTOR_FLAGS ? "flags" : "keys";
    const sw_operand operand = sw_op_array(op, noun, fields->array, SW_READ, SW_RULE_COUNT, 0);
    const sw_view *view = sw_op_view(op, operand);
    check_keys(op, fields, noun, view);
    if (op->status != SW_OK)
        return;
    // A setter may write anywhere.
    if (layout->form != SW_FILTER_SETTER)
        sw_op_allow_in_place(op, operand);
    layout->selector = SW_BY_KEYS;
    layout->relations = relations[fields->keys.comparison];
    layout->real_keys = view->scalar >= SW_F32;
    layout->key_offset = (uint32_t)fields->keys.component * view->scalar_size;
    layout->selection.first_view = operand;
    layout->selection.values_offset = (uint32_t)sw_op_copied_value(
        op, &fields->keys.scalar, fields->keys.origin, view->scalar_size, sizeof(uint64_t));
}

static sw_call call_predicate(sw_op *op, const predicate_fields *kept)
{
    if (kept->overflows)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "the predicate's values take more than %d bytes; use an array",
                     SW_SELECTOR_VALUE_BYTES);
    sw_argument arguments[SW_MAX_PARAMETERS];
    const char *value = kept->values;
    for (size_t at = 0; at < kept->argument_count && at < SW_MAX_PARAMETERS; at++) {
        arguments[at] = (sw_argument){.size = kept->sizes[at], .scalar = kept->scalars[at]};
        if (kept->is_array >> at & 1)
            arguments[at].array = (sw_array *)kept->addresses[at];
        else if (kept->addresses[at])
            arguments[at].value = value;
        value += kept->sizes[at];
    }
    return sw_op_call(op, kept->kernel, SW_KERNEL_PREDICATE, kept->lacks_arguments ? NULL : arguments,
                      kept->argument_count, kept->addresses);
}

static bool is_written(const sw_op *op, const sw_array *array)
{
    for (sw_operand operand = 0; operand < op->operand_count; operand++)
        if (op->operands[operand].array == array && (op->operands[operand].view.flags & SW_VIEW_WRITE))
            return true;
    return false;
}

static void add_predicate(sw_op *op, const selector_fields *fields, sw_filter_layout *layout)
{
    layout->selector = SW_BY_PREDICATE;
    layout->selection = call_predicate(op, &fields->predicate);
    if (op->status != SW_OK)
        return;
    // A stored mask is far smaller than the snapshots that it spares, but a setter's step has no program for
    // it.
    for (sw_operand operand = layout->selection.first_view;
         operand < op->operand_count && layout->form != SW_FILTER_SETTER; operand++) {
        if (is_written(op, op->operands[operand].array)) {
            layout->selector = SW_BY_STORED_MASK;
            sw_op_allow_in_place(op, operand);
        }
    }

    op->count = fields->predicate.count;
    const sw_operand beyond_arguments = op->operand_count;
    if (fields->kind == SELECTOR_PREDICATE_EACH)
        sw_op_count_by(op, layout->selection, "the selector's array", fields->array);
    if (op->operand_count > beyond_arguments)
        sw_op_allow_in_place(op, beyond_arguments);
}

uint64_t sw_op_selector(sw_op *op, const sw_selector *selector, sw_filter_layout *layout)
{
    const selector_fields *fields = (const selector_fields *)selector;
    if (fields->kind >= SELECTOR_FLAGS && fields->kind <= SELECTOR_COMPONENT)
        add_keys(op, fields, layout);
    else if (fields->kind == SELECTOR_PREDICATE || fields->kind == SELECTOR_PREDICATE_EACH)
        add_predicate(op, fields, layout);
    else
        sw_op_refuse(op, SW_ERROR_ARGUMENT,
                     "the selector is invalid; make it with sw_flagged(), sw_where() or their kin");
    size_t most = op->count;
    if (op->status == SW_OK && fields->array)
        sw_op_check(op, sw_array_capacity(fields->array, &most));
    return most;
}
