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

/* What SW_LENGTH() gives. The length of a filter's output is not known yet, so its capacity bounds it. */
SW_INLINE int64_t sw_bound_length(const sw_view *view, uint64_t count)
{
    return (int64_t)(view->rule == SW_RULE_SET    ? count
                     : view->rule == SW_RULE_KEPT ? view->capacity
                                                  : view->length);
}

/* The targets of the faults that a body itself reports. */
enum {
    SW_FAULT_LIST = 1 << (SW_FAULT_BITS - 2), /* the first of them; see SW_LIST_FAULT_ */
    SW_FAULTS_PER_LIST = 1 << 13,
    SW_FAULT_CODE = 1 << (SW_FAULT_BITS - 1), /* its value is the code */
    SW_FAULT_ASSERTION
};

/* The value of an assertion's fault. Backslashes are passed over, so its string's spelling gives the same. */
SW_INLINE uint64_t sw_assertion_value(const char *expression, uint32_t line)
{
    const uint32_t prime = 16777619;
    uint32_t hash = 0;
    for (; *expression; expression++)
        if (*expression != '\\')
            hash = (hash ^ (uint8_t)*expression) * prime;
    return (uint64_t)hash << 32 | line;
}

#endif
