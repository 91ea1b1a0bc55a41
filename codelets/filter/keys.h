/* Every comparison of every scalar type as one test on unsigned integers, so that kernels differ only by the
 * size of a key. Flags are keys that are not equal to zero. NVRTC compiles this too. */
#ifndef SW_CODELETS_FILTER_KEYS_H
#define SW_CODELETS_FILTER_KEYS_H

#include "codelets/filter/layout.h"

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
    uint32_t size; /* 0 for the bits of a stored mask */
    sw_key_test test;
} sw_keys;

SW_INLINE uint64_t sw_key_load(const void *key, uint32_t size)
{
    return size == 1   ? *(const uint8_t *)key
           : size == 2 ? *(const uint16_t *)key
           : size == 4 ? *(const uint32_t *)key
                       : *(const uint64_t *)key;
}

SW_INLINE sw_key_test sw_key_test_of(const sw_view *keys, bool real, unsigned relations, uint64_t scalar)
{
    const uint64_t sign = 1ULL << (8 * keys->scalar_size - 1);
    const uint64_t ones = sign | (sign - 1);

    const uint64_t fold = real ? sign - 1 : 0;
    const uint64_t bias = real || (keys->flags & SW_VIEW_SIGNED) ? sign : 0;

    // Ranks are unsigned and ascend with the keys. Those from `first` to `last` equal the scalar.
    const uint64_t infinity = keys->scalar_size == sizeof(float) ? 0xFFULL << 23 : 0x7FFULL << 52;
    const uint64_t greatest = real ? sign | infinity : ones;
    const uint64_t least = ones - greatest;
    const bool zero = real && (scalar & fold) == 0;
    const uint64_t last = zero ? sign : scalar ^ (scalar & sign ? fold : 0) ^ bias;
    const uint64_t first = zero ? sign - 1 : last;

    const bool unequal = relations == (SW_KEY_BELOW | SW_KEY_ABOVE);
    if (first < least || last > greatest || (relations == SW_KEY_BELOW && first == least) ||
        (relations == SW_KEY_ABOVE && last == greatest)) {
        const sw_key_test constant = {0, 0, ones, !unequal};
        return constant;
    }
    const unsigned inside = unequal ? (unsigned)SW_KEY_EQUAL : relations;
    const uint64_t low = inside & SW_KEY_BELOW ? least : inside & SW_KEY_EQUAL ? first : last + 1;
    const uint64_t high = inside & SW_KEY_ABOVE ? greatest : inside & SW_KEY_EQUAL ? last : first - 1;
    const sw_key_test test = {fold, low ^ bias, high - low, unequal};
    return test;
}

SW_INLINE sw_keys sw_keys_of(const sw_step *step)
{
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    if (layout->selector != SW_BY_KEYS) {
        const sw_keys bits = {(const char *)step->scratch, 0, 0, {0, 0, 0, false}};
        return bits;
    }
    const sw_view *view = &sw_views(step)[layout->selection.first_view];
    const uint64_t scalar =
        sw_key_load((const char *)sw_values(step) + layout->selection.values_offset, view->scalar_size);
    const sw_keys keys = {(const char *)view->data + layout->key_offset, view->item_size, view->scalar_size,
                          sw_key_test_of(view, layout->real_keys, layout->relations, scalar)};
    return keys;
}

#endif
