/* What a kernel's text says about how a GPU should run it. */
#ifndef SW_JIT_TRAITS_H
#define SW_JIT_TRAITS_H

#include "codelets/shared/kernel/state.h"
#include "lib/base/error.h"

/* Fills in what its text says about GPUs, in a state that has its reductions. Returns NULL, or else why
 * the kernel is refused. */
sw_failure *sw_kernel_find_traits(const sw_kernel *kernel, sw_kernel_state *state);

#endif
