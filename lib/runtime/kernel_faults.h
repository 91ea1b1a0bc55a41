/* The errors of users' kernels: subscripts out of bounds, failed assertions and codes of their own. */
#ifndef SW_RUNTIME_KERNEL_FAULTS_H
#define SW_RUNTIME_KERNEL_FAULTS_H

#include "lib/runtime/label.h"

#include <inttypes.h>

/* It takes the subscript, its number, the array's name, and the lowest and highest that are allowed. */
#define SW_OUTSIDE_SHAPE                                                                                     \
    "uses %" PRId64 " as subscript %d of %s, but its shape allows %" PRId64 " to %" PRId64

/* For SW_HALT_SUBSCRIPT. */
sw_failure *sw_explain_reach(const sw_step *step, const sw_label *label, const char *noun);

/* For a fault that a kernel of the operation has reported. */
sw_failure *sw_explain_kernel_fault(const sw_step *step, const sw_label *label, uint64_t position,
                                    uint64_t value, uint32_t target);

#endif
