/* On a CPU, checking the subscripts that a setter makes for every kept position, once for many of those. */
#ifndef SW_CODELETS_KERNEL_SETTER_BOUNDS_H
#define SW_CODELETS_KERNEL_SETTER_BOUNDS_H

#include "codelets/shared/kernel/call.h"

/* How many of these kept positions, from the first, keep a setter's spans within its arrays. If not all do,
 * the next is reported as a fault. `first` is the `j` of the first. */
int64_t sw_setter_fitting(const sw_call *call, const sw_step *step, const int64_t *positions, int64_t count,
                          int64_t first);

#endif
