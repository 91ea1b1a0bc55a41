/* Scratch memory for tasks. StarPU keeps one replica per worker of each handle, and may evict it. */
#ifndef SW_RUNTIME_SCRATCH_H
#define SW_RUNTIME_SCRATCH_H

#include <starpu.h>

/* The bytes that a request really takes. */
size_t sw_scratch_size(size_t bytes);

/* A shared handle of at least `bytes`, for STARPU_SCRATCH. The caller holds the order lock. */
starpu_data_handle_t sw_scratch_handle(size_t bytes);

void sw_scratch_teardown(void);

#endif
