/* What the library keeps of a user's kernel, from its first submission until the process ends. */
#ifndef SW_CODELETS_KERNEL_STATE_H
#define SW_CODELETS_KERNEL_STATE_H

#include "codelets/base/cost.h"

#include <starweave/kernel_macros.h>

typedef struct sw_kernel_state {
    sw_model model;
    struct sw_build *_Atomic builds; /* its programs */
    /* Nanoseconds per iteration on one core, as trusted and as last measured. */
    _Atomic float pace;
    _Atomic float latest_pace;
    _Atomic unsigned runs;
} sw_kernel_state;

/* NULL before the first submission. */
static inline sw_kernel_state *sw_state_of(const sw_kernel *kernel)
{
    return __atomic_load_n(kernel->state, __ATOMIC_ACQUIRE);
}

static inline bool sw_parameter_is_array(const sw_parameter *parameter)
{
    return parameter->kind >= SW_PARAMETER_IN && parameter->kind <= SW_PARAMETER_INOUT;
}

static inline bool sw_parameter_takes_argument(const sw_parameter *parameter)
{
    return sw_parameter_is_array(parameter) || parameter->kind == SW_PARAMETER_VALUE;
}

#endif
