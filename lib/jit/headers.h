/* The users' headers that a kernel lists. SW_HEADER() has put their text into the program. */
#ifndef SW_JIT_HEADERS_H
#define SW_JIT_HEADERS_H

#include "lib/base/error.h"

#include <starweave/kernel.h>

/* A kernel with a preamble in place of its headers, which holds as much of them as it uses. */
typedef struct sw_expanded_kernel {
    sw_kernel kernel;
    sw_parameter parameters[SW_MAX_PARAMETERS + 1];
    char *text;
} sw_expanded_kernel;

/* Returns NULL, or else the failure. Free `text` either way. */
sw_failure *sw_expand_headers(const sw_kernel *kernel, sw_expanded_kernel *expanded);

#endif
