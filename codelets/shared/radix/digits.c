#include "codelets/shared/radix/digits.h"

#include "codelets/base/cache_line.h"
#include "codelets/shared/indexed/item.h"

#include <string.h>

enum {
    KEYS_PER_LOOK = 256
};

/* These call `function` with constant sizes, first of the key and then of the payload. */
#define WITH_KEY_SIZE(format, function, ...)                                                                 \
    ((format)->key_size == 1   ? function(1, __VA_ARGS__)                                                    \
     : (format)->key_size == 2 ? function(2, __VA_ARGS__)                                                    \
     : (format)->key_size == 4 ? function(4, __VA_ARGS__)                                                    \
                               : function(8, __VA_ARGS__))
#define WITH_SIZES(format, function, ...)                                                                    \
    ((format)->payload_size == 0   ? WITH_KEY_SIZE(format, function, 0, __VA_ARGS__)                         \
     : (format)->payload_size == 4 ? WITH_KEY_SIZE(format, function, 4, __VA_ARGS__)                         \
                                   : WITH_KEY_SIZE(format, function, 8, __VA_ARGS__))

#define RETURN_RANK(type)                                                                                    \
    if (size == sizeof(type)) {                                                                              \
        type key;                                                                                            \
        memcpy(&key, keys + at * size, sizeof key);                                                          \
        return SW_RANK(type, ranking, key);                                                                  \
    }

SW_ALWAYS_INLINE uint64_t rank_at(size_t size, sw_ranking ranking, const char *keys, size_t at)
{
    RETURN_RANK(uint8_t)
    RETURN_RANK(uint16_t)
    RETURN_RANK(uint32_t)
    RETURN_RANK(uint64_t)
    return 0;
}

SW_ALWAYS_INLINE uint64_t differences(size_t size, sw_ranking ranking, const char *keys, size_t count,
                                      const char *reference)
{
    const uint64_t rank = rank_at(size, ranking, reference, 0);
    uint64_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (size_t at = 0; at < count; at++)
        bits |= rank ^ rank_at(size, ranking, keys, at);
    return bits;
}

unsigned sw_varying_bits(const sw_record_format *format, const char *keys, size_t count,
                         const char *reference, unsigned most)
{
    unsigned varying = 0;
    for (size_t at = 0; at < count && varying < most; at += KEYS_PER_LOOK) {
        const uint64_t bits =
            WITH_KEY_SIZE(format, differences, format->ranking, keys + at * format->key_size,
                          sw_min(KEYS_PER_LOOK, count - at), reference);
        if (bits >> varying)
            varying = 64 - (unsigned)__builtin_clzll(bits);
    }
    return varying;
}

SW_ALWAYS_INLINE void count_sized(size_t size, sw_ranking ranking, size_t *counts, const char *keys,
                                  size_t count, unsigned shift)
{
#pragma GCC unroll 4
    for (size_t at = 0; at < count; at++)
        counts[(rank_at(size, ranking, keys, at) >> shift) % SW_DIGIT_VALUES]++;
}

void sw_count_digits(const sw_record_format *format, sw_digit_table counts, const char *keys, size_t count,
                     unsigned shift)
{
    memset(counts, 0, sizeof(sw_digit_table));
    WITH_KEY_SIZE(format, count_sized, format->ranking, counts, keys, count, shift);
}

void sw_place_digits(sw_digit_table counts)
{
    for (size_t digit = 0, place = 0; digit < SW_DIGIT_VALUES; digit++) {
        const size_t count = counts[digit];
        counts[digit] = place;
        place += count;
    }
}

/* No hardware follows this many streams, so each store asks for its next line. */
SW_ALWAYS_INLINE void store_ahead(size_t size, char *dst, const char *src)
{
    memcpy(dst, src, size);
    __builtin_prefetch((const void *)((uintptr_t)dst + SW_LINE), 1);
}

SW_ALWAYS_INLINE void move_sized(size_t size, size_t payload_size, sw_ranking ranking, sw_records dst,
                                 size_t *places, sw_records src, size_t count, unsigned shift)
{
    for (size_t at = 0; at < count; at++) {
        const size_t place = places[(rank_at(size, ranking, src.keys, at) >> shift) % SW_DIGIT_VALUES]++;
        store_ahead(size, dst.keys + place * size, src.keys + at * size);
        if (payload_size > 0)
            store_ahead(payload_size, dst.payloads + place * payload_size, src.payloads + at * payload_size);
    }
}

void sw_move_by_digit(const sw_record_format *format, sw_records dst, sw_digit_table places, sw_records src,
                      size_t count, unsigned shift)
{
    const size_t size = format->payload_size;
    if (size == 0 || size == sizeof(uint32_t) || size == sizeof(uint64_t))
        WITH_SIZES(format, move_sized, format->ranking, dst, places, src, count, shift);
    else
        WITH_KEY_SIZE(format, move_sized, size, format->ranking, dst, places, src, count, shift);
}

SW_ALWAYS_INLINE void copy_record(size_t size, size_t payload_size, sw_records dst, size_t to, sw_records src,
                                  size_t from)
{
    memcpy(dst.keys + to * size, src.keys + from * size, size);
    if (payload_size > 0)
        memcpy(dst.payloads + to * payload_size, src.payloads + from * payload_size, payload_size);
}

SW_ALWAYS_INLINE void insert_sized(size_t size, size_t payload_size, sw_ranking ranking, sw_records records,
                                   size_t count)
{
    char key[sizeof(uint64_t)];
    char payload[sizeof(uint64_t)];
    const sw_records held = {key, payload};
    for (size_t next = 1; next < count; next++) {
        copy_record(size, payload_size, held, 0, records, next);
        const uint64_t rank = rank_at(size, ranking, key, 0);
        size_t at = next;
        for (; at > 0 && rank_at(size, ranking, records.keys, at - 1) > rank; at--)
            copy_record(size, payload_size, records, at, records, at - 1);
        copy_record(size, payload_size, records, at, held, 0);
    }
}

void sw_sort_by_insertion(const sw_record_format *format, sw_records records, size_t count)
{
    WITH_SIZES(format, insert_sized, format->ranking, records, count);
}

SW_ALWAYS_INLINE size_t find_sized(size_t size, sw_ranking ranking, const char *keys, size_t count,
                                   unsigned shift, size_t *first)
{
    size_t begin = *first;
    while (begin + 1 < count &&
           rank_at(size, ranking, keys, begin) >> shift != rank_at(size, ranking, keys, begin + 1) >> shift)
        begin++;
    if (begin + 1 >= count)
        return 0;
    const uint64_t prefix = rank_at(size, ranking, keys, begin) >> shift;
    size_t end = begin + 2;
    while (end < count && rank_at(size, ranking, keys, end) >> shift == prefix)
        end++;
    *first = begin;
    return end - begin;
}

size_t sw_find_tie(const sw_record_format *format, const char *keys, size_t count, unsigned shift,
                   size_t *first)
{
    return WITH_KEY_SIZE(format, find_sized, format->ranking, keys, count, shift, first);
}
