/* Checking a value that is passed by pointer against the type that it is read as. */
#ifndef SW_OPERATIONS_VALUE_H
#define SW_OPERATIONS_VALUE_H

#include "lib/runtime/submit.h"

#include <starweave/value.h>

/* For a call that did not come through its macro. */
static const sw_pointee_ sw_unknown_pointee = {.size = 1, .room = SIZE_MAX};

/* Whether it can be read as `bytes` bytes of that scalar. */
bool sw_pointee_holds(sw_pointee_ given, sw_scalar scalar, size_t bytes);

/* Fails the operation unless it can. */
void sw_op_expect_pointee(sw_op *op, const char *noun, sw_pointee_ given, sw_scalar scalar, size_t bytes);

/* Refuses a pointer that does not lead to `count` items of the array. `caller` starts the error's text. */
sw_status sw_check_items(const char *caller, const void *items, sw_pointee_ given, const sw_array *array,
                         size_t count);

/* sw_op_value() for a user's pointer to one item of the operand. */
size_t sw_op_item(sw_op *op, const char *noun, const void *item, sw_pointee_ given, sw_operand operand);

#endif
