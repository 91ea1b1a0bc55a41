/* The headers that kernels compiled at run time include. The library holds them, so it needs no files. */
#ifndef SW_JIT_EMBEDDED_H
#define SW_JIT_EMBEDDED_H

#include <stddef.h>
#include <stdint.h>

typedef struct sw_embedded_file {
    const char *path; /* in the source tree */
    const char *text;
} sw_embedded_file;

extern const sw_embedded_file sw_embedded_files[];
extern const size_t sw_embedded_count;

/* A hash of them all, for the keys of what is compiled from them. */
uint64_t sw_embedded_hash(void);

#endif
