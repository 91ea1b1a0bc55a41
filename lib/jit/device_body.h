/* Writing the user's own part of a program. */
#ifndef SW_JIT_DEVICE_BODY_H
#define SW_JIT_DEVICE_BODY_H

#include "lib/jit/translate.h"

/* Writes the preambles, and `sw_type_of_NAME` for each parameter that takes an argument. */
void sw_device_types_write(const sw_translator *to, const sw_kernel *kernel);

/* Writes the function `sw_body`. It takes the step, the indexes, a loop's position, and then the address,
 * length and shape of each array, each value, and a reference to each contribution. */
void sw_device_body_write(const sw_translator *to, const sw_kernel *kernel);

#endif
