/* Running the C compiler on generated source. */
#ifndef SW_JIT_HOST_COMPILER_H
#define SW_JIT_HOST_COMPILER_H

#include "lib/base/error.h"

#include <starweave/kernel.h>

typedef struct sw_host_source {
    const char *name; /* the kernel's, for messages */
    const char *text;
    bool is_cplusplus;
    bool reads_files; /* it includes the user's own, which may have changed since the cache saw it */
} sw_host_source;

/* These return NULL, or else the failure. */

/* Builds and loads it, or takes it from the cache, and gives the address of one of its symbols. */
sw_failure *sw_host_compile(const sw_host_source *source, const char *symbol, void **address);

/* Gives the preprocessor's output, which the caller frees. */
sw_failure *sw_host_preprocess(const sw_host_source *source, char **output);

/* Whether the text has an `#include "file"`. */
bool sw_includes_own_file(const char *text);

/* The macro that defines a kernel of that kind. */
const char *sw_kernel_macro(sw_kernel_kind kind);

#endif
