/* Finding out what kind of memory a range is. */
#ifndef SW_MEMORY_POINTER_H
#define SW_MEMORY_POINTER_H

#include <starweave/memory.h>

/* Describes the range's first byte. Refuses a null pointer to any bytes, and a range that ends in memory of
 * another kind. Errors call the pointer `noun`. */
sw_status sw_range_describe(const char *function, const char *noun, const void *data, size_t bytes,
                            sw_pointer_info *info);

#endif
