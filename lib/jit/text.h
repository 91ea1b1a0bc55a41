/* Kernels from text, as far as libstarweave-fortran needs more than sw_kernel_create(). */
#ifndef SW_JIT_TEXT_H
#define SW_JIT_TEXT_H

#include "lib/base/error.h"

/* Preprocesses the text as the preamble of kernel `name` would be. The caller frees the output. */
sw_status sw_preprocess_preamble(const char *function, const char *name, const char *text, char **output)
    SW_PRIVATE(preprocess_preamble);

#endif
