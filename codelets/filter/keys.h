/* Every comparison of every scalar type as one test on unsigned integers, so that kernels differ only by the
 * size of a key. Flags are keys that are not equal to zero. */
#ifndef SW_CODELETS_FILTER_KEYS_H
#define SW_CODELETS_FILTER_KEYS_H

#include "codelets/filter/layout.h"

#include <starweave/filter.h>

/* A key whose top bit is set is first XORed with `fold`, which puts floating-point numbers in the order of
 * signed integers, with -0.0 next to 0.0 and the NaNs beyond the infinities. It is then kept if
 * `key - low <= span` in its own width, or if that is false and `outside` is set. */
typedef struct sw_key_test {
    uint64_t fold;
    uint64_t low;
    uint64_t span;
    bool outside;
} sw_key_test;

typedef struct sw_keys {
    const char *first;
    uint32_t stride;
    uint32_t size;
    sw_key_test test;
} sw_keys;

SW_INLINE uint64_t sw_key_load(const void *key, uint32_t size)
{
    return size == 1   ? *(const uint8_t *)key
           : size == 2 ? *(const uint16_t *)key
           : size == 4 ? *(const uint32_t *)key
                       : *(const uint64_t *)key;
}

SW_INLINE sw_key_test sw_key_test_of(const sw_view *keys, uint32_t comparison, uint64_t scalar)
{
    const uint64_t sign = 1ULL << (8 * keys->scalar_size - 1);
    const uint64_t ones = sign | (sign - 1);
    const bool real = keys->scalar >= SW_F32;
    const uint64_t fold = real ? sign - 1 : 0;
    const uint64_t bias = real || (keys->flags & SW_VIEW_SIGNED) ? sign : 0;

    // Ranks are unsigned and ascend with the keys. Those from `first` to `last` equal the scalar.
    const uint64_t infinity = keys->scalar == SW_F32 ? 0xFFULL << 23 : 0x7FFULL << 52;
    const uint64_t greatest = real ? sign | infinity : ones;
    const uint64_t least = ones - greatest;
    const bool zero = real && (scalar & fold) == 0;
    const uint64_t last = zero ? sign : scalar ^ (scalar & sign ? fold : 0) ^ bias;
    const uint64_t first = zero ? sign - 1 : last;

    if (first < least || last > greatest || (comparison == SW_LT && first == least) ||
        (comparison == SW_GT && last == greatest)) {
        const sw_key_test constant = {0, 0, ones, comparison != SW_NE};
        return constant;
    }
    const uint64_t low = comparison == SW_LT || comparison == SW_LE ? least
                         : comparison == SW_GT                      ? last + 1
                                                                    : first;
    const uint64_t high = comparison == SW_GT || comparison == SW_GE ? greatest
                          : comparison == SW_LT                      ? first - 1
                                                                     : last;
    const sw_key_test test = {fold, low ^ bias, high - low, comparison == SW_NE};
    return test;
}

SW_INLINE sw_keys sw_keys_of(const sw_step *step)
{
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    const sw_view *view = &sw_views(step)[layout->selector_view];
    const uint64_t scalar =
        sw_key_load((const char *)sw_values(step) + layout->selector_values, view->scalar_size);
    const sw_keys keys = {(const char *)view->data + layout->key_offset, view->item_size, view->scalar_size,
                          sw_key_test_of(view, layout->comparison, scalar)};
    return keys;
}

#endif
