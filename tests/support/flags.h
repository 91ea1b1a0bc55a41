/* Flags for filters, and the check of what they select. */
#ifndef SW_TESTS_FLAGS_H
#define SW_TESTS_FLAGS_H

#include "tests/support/harness.h"

/* Flags that are not zero about `percent` times in a hundred. */
static inline uint8_t *random_flags(size_t length, size_t percent)
{
    uint8_t *flags = test_alloc(length);
    for (size_t at = 0; at < length; at++)
        flags[at] = random_below(100) < percent ? (uint8_t)(1 + random_below(255)) : 0;
    return flags;
}

/* Expects `array` to hold those of `length` items whose flags are set, or with `set` false, are not. */
static inline void expect_flagged(sw_array *array, const void *items, size_t size, const uint8_t *flags,
                                  size_t length, bool set)
{
    char *expected = malloc(length * size + 1);
    ck_assert_ptr_nonnull(expected);
    size_t count = 0;
    for (size_t at = 0; at < length; at++)
        if ((flags[at] != 0) == set)
            memcpy(expected + size * count++, (const char *)items + size * at, size);
    HOLDS(array, expected, count);
    free(expected);
}

#endif
