/* All that is learnt from a kernel's text, once, at its first submission. */
#ifndef SW_JIT_STUDY_H
#define SW_JIT_STUDY_H

#include "codelets/shared/kernel/state.h"
#include "lib/base/error.h"

/* Sets the state's `text`, `subscripts`, `host_only`, `checks_all` and `host`. Returns NULL, or else why the
 * kernel is refused. */
sw_failure *sw_study_kernel(const sw_kernel *kernel, sw_kernel_state *state);

/* Frees what it has set, whether or not it failed. */
void sw_study_free(const sw_kernel *kernel, sw_kernel_state *state);

#endif
