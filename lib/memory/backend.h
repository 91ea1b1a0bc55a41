/* What the memory functions need from CUDA. backend_cuda.c has it, and backend_none.c stands in without CUDA.
 * Arguments have been checked. `function` is the public function, for errors. */
#ifndef SW_MEMORY_BACKEND_H
#define SW_MEMORY_BACKEND_H

#include <starweave/device.h>
#include <starweave/memory.h>

/* The number of visible GPUs. If it is 0, `*reason` says why. */
int sw_backend_count(const char **reason);

/* The same, asked anew. CUDA's answer changes in a child of fork, and at exit. */
int sw_backend_recount(void);

/* Corrects a description of plain host memory, if CUDA knows better. */
void sw_backend_describe_pointer(const void *pointer, sw_pointer_info *info);

/* Refuses a number that is no GPU's. Without CUDA that is every number, and so no later call is made. */
sw_status sw_device_check(const char *function, int device);

typedef struct sw_backend {
    sw_status (*describe)(const char *function, int device, sw_device_info *info);
    bool (*runs_kernels)(int capability);
    sw_status (*memory)(const char *function, int device, size_t *free_bytes, size_t *total_bytes);
    sw_status (*set_current)(const char *function, int device);
    sw_status (*get_current)(const char *function, int *device);
    sw_status (*allocate)(const char *function, sw_memory_kind kind, int device, size_t bytes, void **data);
    sw_status (*free)(const char *function, sw_memory_kind kind, int device, void *data);
    sw_status (*copy)(const char *function, int device, void *dst, const void *src, size_t bytes);
    sw_status (*prefetch)(const char *function, int device, const void *data, size_t bytes, int place);
    sw_status (*advise)(const char *function, const void *data, size_t bytes, sw_advice advice, bool set,
                        int place);
} sw_backend;

extern const sw_backend sw_gpu_backend;

#endif
