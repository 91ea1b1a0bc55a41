/* A quick hash of 64 bits, for telling repeated work from other work. */
#ifndef SW_BASE_HASH_H
#define SW_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* Each part of this is a bijection, so lists that differ in one word never collide. */
static inline uint64_t sw_hash(uint64_t hash, uint64_t word)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    hash = (hash ^ word) * odd;
    return (hash ^ hash >> 32) * odd + 1;
}

static inline uint64_t sw_hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const char *next = data;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = sw_hash(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (uint8_t)*next++;
    return sw_hash(hash, word);
}

#endif
