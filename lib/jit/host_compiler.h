/* Building and loading C code at run time, with the machine's C compiler. */
#ifndef SW_JIT_HOST_COMPILER_H
#define SW_JIT_HOST_COMPILER_H

#include "lib/base/error.h"

/* Gives the address of `symbol` in `source`, which may include <starweave/kernel.h>. The code stays loaded.
 * `name` is for messages. Returns NULL, or else the failure. */
sw_failure *sw_host_compile(const char *name, const char *source, const char *symbol, void **address);

#endif
