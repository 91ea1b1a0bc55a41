/* Compiling a kernel for CPUs again, with every subscript checked. */
#ifndef SW_JIT_CHECKED_BUILD_H
#define SW_JIT_CHECKED_BUILD_H

#include "codelets/shared/kernel/subscripts.h"
#include "lib/base/error.h"
#include "lib/jit/tokens.h"

/* Gives what stands for the kernel's `host`. Returns NULL, or else the failure. */
sw_failure *sw_build_checked(const sw_kernel_tokens *tokens, const sw_subscripts *subscripts,
                             void (**host)(void));

#endif
