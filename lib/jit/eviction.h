/* Keeping the kernel cache within its size. */
#ifndef SW_JIT_EVICTION_H
#define SW_JIT_EVICTION_H

#include <stddef.h>

/* Call it after adding a file of `added` bytes to the folder. It removes the least recently used files if
 * there are too many bytes, and the drafts of killed processes. */
void sw_cache_evict(const char *folder, size_t added);

#endif
