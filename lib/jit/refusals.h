/* Refusing the text that a GPU would accept but read otherwise than the host, and that no translation can
 * put right. Every build does so, for every placement, so that a laptop finds what a cluster would. */
#ifndef SW_JIT_REFUSALS_H
#define SW_JIT_REFUSALS_H

#include "lib/base/error.h"

#include <starweave/kernel.h>

/* Returns NULL, or else the failure. */
sw_failure *sw_kernel_check_text(const sw_kernel *kernel);

#endif
