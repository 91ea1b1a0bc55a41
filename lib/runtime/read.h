/* Copying some of an array's items to the caller, from wherever they are. */
#ifndef SW_RUNTIME_READ_H
#define SW_RUNTIME_READ_H

#include <starweave/array.h>

/* sw_array_read(), once its arguments are checked. */
sw_status sw_read_items(const char *function, sw_array *array, size_t first, size_t count, void *items);

#endif
