/* The checks that calls on a GPU share. `function` is the public function, for errors. */
#ifndef SW_MEMORY_DEVICE_H
#define SW_MEMORY_DEVICE_H

#include "codelets/gpu/gpu.h"

#include <starweave/device.h>

/* Refuses a number that is no GPU's. Without a back end that is every number. */
sw_status sw_device_check(const char *function, int device);

sw_status sw_device_report(const char *function, sw_gpu_error error);

#endif
