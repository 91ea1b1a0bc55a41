/* The caller's access to an array's items, between an acquire and a release. */
#ifndef SW_RUNTIME_ACQUIRE_H
#define SW_RUNTIME_ACQUIRE_H

#include "lib/runtime/objects.h"

/* Where an array is acquired: a memory node, and for a GPU's the stream that will use the items. */
typedef struct sw_acquire_target {
    unsigned node;
    sw_stream stream;
} sw_acquire_target;

/* sw_array_acquire() anywhere. */
sw_status sw_array_acquire_at(const char *function, sw_array *array, sw_access access,
                              sw_acquire_target target, void **data, size_t *length);

#endif
