/* The checks that calls on GPUs and memory share. `function` is the public function, for errors. */
#ifndef SW_MEMORY_DEVICE_H
#define SW_MEMORY_DEVICE_H

#include "codelets/gpu/gpu.h"

#include <starweave/device.h>
#include <starweave/memory.h>

/* Refuses a number that is no GPU's. Without a back end that is every number. */
sw_status sw_device_check(const char *function, int device);

sw_status sw_device_report(const char *function, sw_gpu_error error);

/* The node of a GPU that the live runners drive. */
sw_status sw_gpu_node(const char *function, int device, unsigned *node);

/* Describes the range's first byte. Refuses a null pointer to any bytes, and a range that ends in memory of
 * another kind. Errors call the pointer `noun`. */
sw_status sw_range_describe(const char *function, const char *noun, const void *data, size_t bytes,
                            sw_pointer_info *info);

#endif
