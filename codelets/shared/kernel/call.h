/* Where a step holds the arguments of a user's kernel. This header is C, CUDA C++ and NVRTC source alike. */
#ifndef SW_CODELETS_KERNEL_CALL_H
#define SW_CODELETS_KERNEL_CALL_H

#include "codelets/base/step.h"

/* The arrays are consecutive views. The values follow each other, each at its own alignment. */
typedef struct sw_call {
    const struct sw_kernel *kernel;
    uint32_t first_view;
    uint32_t values_offset; /* from sw_values(); a multiple of 16 */
} sw_call;

/* What SW_LENGTH() gives. The length of a filter's output is not known yet. */
SW_INLINE int64_t sw_bound_length(const sw_view *view, uint64_t count)
{
    return (int64_t)(view->rule == SW_RULE_SET ? count : view->length);
}

#ifndef SW_DEVICE_COMPILER
#include <starweave/kernel_macros.h>

/* Fills in what the kernel's host function takes. kernel_macros.h has the type of that function for each
 * kind of kernel: `((sw_predicate_function *)call->kernel->host)(bindings, begin, end, keep)`. */
void sw_call_bind(const sw_call *call, const sw_step *step, sw_binding bindings[SW_MAX_PARAMETERS]);
#endif

#endif
