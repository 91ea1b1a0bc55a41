#include "lib/jit/lists.h"

#include "codelets/shared/kernel/state.h"

/* An operation's values must live until it is submitted, and a thread describes one loop at a time. */
static _Thread_local struct sw_list_ values[SW_MAX_PARAMETERS];

void sw_op_list_value(sw_op *op, const sw_kernel *kernel, const sw_parameter *parameter, size_t alignment)
{
    _Static_assert(sizeof *values == sizeof(void *[2]), "a body takes it as that");
    sw_op_copied_value(op, &values[parameter - kernel->parameters], NULL, sizeof *values, alignment);
}

static void check_items(sw_op *op, const sw_parameter *parameter, sw_operand operand)
{
    const sw_view *view = sw_op_view(op, operand);
    const sw_operand_name name = op->operands[operand].name;
    if (view->item_size != parameter->item_size ||
        (parameter->item_scalar && parameter->item_scalar != view->scalar))
        sw_op_refuse(op, SW_ERROR_TYPE,
                     "%s has scalar type %s and width %u, but the list's items are %u bytes of %s",
                     sw_operand_phrase(name).text, sw_scalar_name(view->scalar),
                     view->item_size / view->scalar_size, parameter->item_size,
                     parameter->item_scalar ? sw_scalar_name(parameter->item_scalar) : "a struct");
    else if (sw_op_alignment(op, operand) < parameter->item_alignment)
        sw_op_refuse(op, SW_ERROR_TYPE, "%s is not aligned to %u bytes", sw_operand_phrase(name).text,
                     parameter->item_alignment);
}

void sw_op_listed_arrays(sw_op *op, const sw_kernel *kernel, const sw_argument *arguments)
{
    const sw_operand first = op->operand_count;
    for (uint16_t p = 0; kernel->parameters[p].kind && op->status == SW_OK; p++) {
        const sw_parameter *parameter = &kernel->parameters[p];
        const sw_argument *argument = arguments;
        arguments += sw_parameter_takes_argument(parameter);
        if (!parameter->list_access)
            continue;
        const sw_array_list *list = argument->scalar == SW_LIST_SCALAR_ ? argument->value : NULL;
        if (!list) {
            sw_op_refuse(op, SW_ERROR_ARGUMENT, "%s is a list, but was given no sw_array_list",
                         parameter->name);
        } else if (list->count > SW_MAX_LISTED - (op->operand_count - first)) {
            sw_op_refuse(op, SW_ERROR_ARGUMENT,
                         "%s has %zu arrays, but a loop's lists hold at most %d in all", parameter->name,
                         list->count, SW_MAX_LISTED);
        } else {
            values[p] = (struct sw_list_){NULL, sizeof(sw_view), (uint16_t)op->operand_count,
                                          (uint16_t)list->count, p};
            sw_op_arrays(op, parameter->name, list->arrays, list->count, parameter->list_access, SW_RULE_ANY,
                         0);
            for (sw_operand operand = values[p].first; operand < op->operand_count; operand++)
                check_items(op, parameter, operand);
        }
    }
}
