/* A loop's lists of arrays. Each is a value that says where its arrays are among the step's views. */
#ifndef SW_JIT_LISTS_H
#define SW_JIT_LISTS_H

#include "lib/runtime/op.h"

#include <starweave/kernel.h>

/* Adds the value of a list, which the next call fills in. */
void sw_op_list_value(sw_op *op, const sw_kernel *kernel, const sw_parameter *parameter, size_t alignment);

/* Adds the arrays of all the lists, after the kernel's own. */
void sw_op_listed_arrays(sw_op *op, const sw_kernel *kernel, const sw_argument *arguments);

#endif
