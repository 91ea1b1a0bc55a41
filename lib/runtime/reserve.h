/* Growing a created array: it gets a larger handle, and a task moves its items there. */
#ifndef SW_RUNTIME_RESERVE_H
#define SW_RUNTIME_RESERVE_H

#include "lib/runtime/objects.h"

/* Order lock. sw_array_reserve() itself. */
sw_status sw_array_grow(sw_array *array, size_t capacity);

#endif
