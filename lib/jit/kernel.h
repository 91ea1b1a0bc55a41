/* Putting a user's kernel into an operation. Between sw_op_begin() and sw_op_submit():
 *
 *     my_values mine;
 *     sw_op_copied_value(&op, &mine, NULL, sizeof mine, _Alignof(my_values));   // first, so at sw_values()
 *     mine.call = sw_op_call(&op, predicate, SW_KERNEL_PREDICATE, arguments, count, NULL);
 *     mine.program = sw_op_program(&op, predicate, NULL, "#include \"codelets/mine/frame.cuh\"\n");
 *     op.model = sw_kernel_model(predicate);
 *
 * The codelet then uses codelets/shared/kernel/host.h on a CPU, and codelets/shared/kernel/program.h on a
 * GPU. */
#ifndef SW_JIT_KERNEL_H
#define SW_JIT_KERNEL_H

#include "codelets/shared/kernel/call.h"
#include "codelets/shared/kernel/program.h"
#include "lib/runtime/op.h"

#include <starweave/kernel.h>

/* Checks the kernel's kind and the arguments, and adds them to the operation. Arrays get SW_RULE_ANY, but
 * SW_OUT ones get SW_RULE_SET in a loop and SW_RULE_KEPT in a setter. Values must live until the submission.
 * `origins`, if not NULL, has for each argument the address that its value was copied from; see
 * sw_op_copied_value(). */
sw_call sw_op_call(sw_op *op, const sw_kernel *kernel, sw_kernel_kind kind, const sw_argument *arguments,
                   size_t count, const void *const *origins);

/* A loop's shaped SW_OUT counts as read too. This undoes that for those whose shape is the loop's range. */
void sw_op_spare_fetches(sw_op *op, sw_call call, const sw_range *range);

/* Makes `array` give the operation's count: through a view of `call` if one has it, or else a new one. */
void sw_op_count_by(sw_op *op, sw_call call, const char *noun, sw_array *array);

/* Checks what can be known of the kernel's subscripts, and leaves the rest to its step. Call it when the
 * count and all arrays are set, before sw_op_program(). `range` is NULL if `i` runs from 0. `call` may have
 * no kernel. */
void sw_op_check_kernel(sw_op *op, const sw_call *call, const sw_range *range);

/* Gives the program of a kernel, or two of different kinds, in a frame, compiling it on its first use. Call
 * it after sw_op_call(). It gives NULL if the operation cannot go to a GPU. A compile error fails the
 * operation. Without NVRTC it sets `no_gpu`, or fails an operation that can run nowhere else. */
sw_program *sw_op_program(sw_op *op, const sw_kernel *kernel, const sw_kernel *second, const char *frame);

/* Compiles a program into the cache, which needs no GPU; see sw_kernel_compile(). */
sw_status sw_kernel_compile_in(const char *function, const sw_kernel *kernel, const sw_kernel *second,
                               const char *frame, int capability);

/* Checks that the macros made a kernel, and gives it its state. Returns NULL, or else the failure. */
sw_failure *sw_kernel_adopt(const sw_kernel *kernel);

/* What has been learnt of the kernel's cost. NULL, for the codelet's own model, unless sw_op_call() has
 * accepted the kernel. */
sw_model *sw_kernel_model(const sw_kernel *kernel);

#endif
