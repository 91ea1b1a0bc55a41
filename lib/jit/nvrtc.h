/* CUDA's run-time compiler, which is opened only when the cache lacks a program. */
#ifndef SW_JIT_NVRTC_H
#define SW_JIT_NVRTC_H

#include "lib/base/error.h"
#include "lib/jit/cache.h"

typedef struct sw_device_unit {
    const char *name; /* for messages */
    char *source;
    char *entry;
    bool contracts;
} sw_device_unit;

/* Gives a cubin, or PTX for a GPU that is newer than NVRTC. Returns NULL, or else the failure. */
sw_failure *sw_nvrtc_compile(const sw_device_unit *unit, int capability, sw_bytes *image);

#endif
