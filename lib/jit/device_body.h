/* Writing the user's own part of a program. */
#ifndef SW_JIT_DEVICE_BODY_H
#define SW_JIT_DEVICE_BODY_H

#include <starweave/kernel.h>

#include <stdio.h>

/* Writes the preambles, `sw_type_of_NAME` for each parameter that takes an argument, and the function
 * `sw_body`. That takes the step, the indexes, a loop's position, and then the address, length and shape of
 * each array, each value, and a reference to each contribution. It leaves the kernel's namespace open.
 * Returns false without memory. */
bool sw_device_body_write(FILE *out, const sw_kernel *kernel, const char *name_space);

#endif
