/* Compiled kernels on disk. The cache only ever saves time: whatever goes wrong with it counts as a miss. */
#ifndef SW_JIT_CACHE_H
#define SW_JIT_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Memory from malloc(). */
typedef struct sw_bytes {
    char *data;
    size_t size;
} sw_bytes;

/* `key` is all the text that the code depends on. */
bool sw_cache_load(const char *key, sw_bytes *code);
void sw_cache_store(const char *key, const sw_bytes *code);

/* Continues a hash, which starts as 0. */
uint64_t sw_cache_hash(uint64_t hash, const void *data, size_t size);

/* Reads a regular file that belongs to this user, since it may hold code, and adds a zero after its `size`
 * bytes. */
bool sw_read_own_file(const char *path, sw_bytes *contents);

#endif
