/* From the places that users name to StarPU's memory nodes. */
#ifndef SW_MEMORY_PLACE_H
#define SW_MEMORY_PLACE_H

#include <starweave/status.h>

/* The node of a GPU that the live runners drive. */
sw_status sw_gpu_node(const char *function, int device, unsigned *node);

#endif
