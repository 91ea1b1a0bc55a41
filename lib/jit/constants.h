/* Working out integer expressions of constants and at most one of a kernel's indexes. */
#ifndef SW_JIT_CONSTANTS_H
#define SW_JIT_CONSTANTS_H

#include "codelets/shared/kernel/subscripts.h"
#include "lib/jit/declarations.h"

/* `offset`, plus an index unless that is SW_NO_INDEX. */
typedef struct sw_term {
    int32_t index; /* the number of its declaration */
    int32_t offset;
} sw_term;

/* Returns false for any other expression, and for one whose value could depend on its types. */
bool sw_evaluate(const sw_token *first, const sw_token *end, sw_term *term);

/* The same with no index. */
bool sw_evaluate_constant(const sw_token *first, const sw_token *end, int32_t *number);

#endif
