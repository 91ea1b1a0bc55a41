/* Refusing the text that a GPU would accept but read otherwise than the host, and that no translation can
 * put right. Every build does so, for every placement, so that a laptop finds what a cluster would. */
#ifndef SW_JIT_REFUSALS_H
#define SW_JIT_REFUSALS_H

#include "lib/base/error.h"
#include "lib/jit/tokens.h"

/* These return NULL, or else the failure. */
sw_failure *sw_refuse_text(const sw_kernel_tokens *tokens);

/* For names that only the host has, which a kernel may use as long as it is kept to CPUs. */
sw_failure *sw_refuse_names(const sw_kernel_tokens *tokens);

#endif
