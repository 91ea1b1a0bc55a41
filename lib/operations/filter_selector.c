#include "lib/operations/filter_selector.h"

#include <string.h>

/* Unlikely numbers, so that memory which never held a selector is seldom taken for one. */
typedef enum selector_kind {
    SELECTOR_FLAGS = 0x53574631,
    SELECTOR_KEYS,
    SELECTOR_COMPONENT
} selector_kind;

typedef struct __attribute__((may_alias)) selector_fields {
    selector_kind kind;
    sw_comparison comparison;
    sw_array *keys;
    size_t component;
    const void *origin; /* of the scalar */
    uint64_t scalar;
} selector_fields;

_Static_assert(sizeof(selector_fields) <= sizeof(sw_selector), "the fields must fit the public type");

static sw_selector make(selector_kind kind, sw_array *keys, size_t component, sw_comparison comparison,
                        const void *scalar)
{
    sw_selector selector = {0};
    selector_fields *fields = (selector_fields *)&selector;
    *fields = (selector_fields){
        .kind = kind, .comparison = comparison, .keys = keys, .component = component, .origin = scalar};
    sw_array_info info;
    if (keys && scalar && sw_array_get_info(keys, &info) == SW_OK)
        memcpy(&fields->scalar, scalar, sw_scalar_size(info.scalar));
    return selector;
}

sw_selector sw_flagged(sw_array *flags)
{
    return make(SELECTOR_FLAGS, flags, 0, SW_NE, NULL);
}

sw_selector sw_where(sw_array *keys, sw_comparison comparison, const void *scalar)
{
    return make(SELECTOR_KEYS, keys, 0, comparison, scalar);
}

sw_selector sw_where_component(sw_array *keys, size_t component, sw_comparison comparison, const void *scalar)
{
    return make(SELECTOR_COMPONENT, keys, component, comparison, scalar);
}

static void check_keys(sw_op *op, const selector_fields *fields, const char *noun, const sw_view *keys)
{
    const size_t width = keys->item_size / keys->scalar_size;
    if (fields->kind == SELECTOR_FLAGS && keys->scalar >= SW_F32)
        sw_op_refuse(op, SW_ERROR_TYPE, "%s has scalar type %s, but must hold integers", noun,
                     sw_scalar_name(keys->scalar));
    else if (fields->kind != SELECTOR_COMPONENT && width != 1)
        sw_op_refuse(op, SW_ERROR_TYPE, "%s has width %zu, but must have width 1; see sw_where_component()",
                     noun, width);
    else if (fields->component >= width)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "the selector's component is %zu, but %s has width %zu",
                     fields->component, noun, width);
    else if (fields->comparison < SW_LT || fields->comparison > SW_NE)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "the selector's comparison is %d, which is no sw_comparison",
                     (int)fields->comparison);
    else if (fields->kind != SELECTOR_FLAGS && !fields->origin)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "the selector's scalar is NULL");
}

static void add_keys(sw_op *op, const selector_fields *fields, sw_filter_layout *layout)
{
    const char *noun = fields->kind == SELECTOR_FLAGS ? "flags" : "keys";
    layout->selector_view =
        sw_op_array(op, noun, fields->keys, SW_READ, layout->lane_count ? SW_RULE_EQUAL : SW_RULE_COUNT, 1);
    sw_op_allow_in_place(op, layout->selector_view);
    const sw_view *keys = sw_op_view(op, layout->selector_view);
    check_keys(op, fields, noun, keys);
    layout->comparison = fields->comparison;
    layout->key_offset = (uint32_t)fields->component * keys->scalar_size;
    layout->selector_values = (uint32_t)sw_op_copied_value(op, &fields->scalar, fields->origin,
                                                           keys->scalar_size, sizeof(uint64_t));
}

void sw_op_selector(sw_op *op, const sw_selector *selector, sw_filter_layout *layout)
{
    const selector_fields *fields = (const selector_fields *)selector;
    sw_op_copied_value(op, layout, NULL, sizeof *layout, _Alignof(sw_filter_layout));
    if (fields->kind >= SELECTOR_FLAGS && fields->kind <= SELECTOR_COMPONENT)
        add_keys(op, fields, layout);
    else
        sw_op_refuse(op, SW_ERROR_ARGUMENT,
                     "the selector is invalid; make it with sw_flagged(), sw_where() or their kin");
}
