/* Writing the source of a program. codelets/shared/kernel/program.h says what it gives a frame. */
#ifndef SW_JIT_DEVICE_SOURCE_H
#define SW_JIT_DEVICE_SOURCE_H

#include <starweave/kernel.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct sw_device_unit {
    const char *name; /* for messages */
    char *source;
    char *entry;
    bool contracts;
    const atomic_bool *is_abandoned; /* optional; see sw_gpu_source */
} sw_device_unit;

/* `second` may be NULL. Returns false without memory. Free the unit either way. */
bool sw_device_unit_write(sw_device_unit *unit, const sw_kernel *kernel, const sw_kernel *second,
                          const char *frame);
void sw_device_unit_free(sw_device_unit *unit);

/* Writes one kernel as the type `sw_user_<role>`. Returns false without memory. */
bool sw_device_kernel_write(FILE *out, const sw_kernel *kernel, const char *role);

#endif
