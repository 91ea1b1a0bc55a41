/* Whether a kernel's subscripts tell all that it does. If not, other loops must not run between its
 * iterations. */
#ifndef SW_JIT_CONTAINMENT_H
#define SW_JIT_CONTAINMENT_H

#include "lib/jit/declarations.h"

/* False if it may print, or follow a pointer that comes with an item or a value. In doubt it is false. */
bool sw_is_self_contained(const sw_kernel_tokens *tokens);

#endif
