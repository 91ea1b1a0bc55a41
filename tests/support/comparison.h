/* A selector's comparison in C's own operators, as the reference for filters. */
#ifndef SW_TESTS_COMPARISON_H
#define SW_TESTS_COMPARISON_H

#include <starweave/filter.h>
#include <string.h>

#define COMPARE_AS(scalar, type)                                                                             \
    case scalar: {                                                                                           \
        type a;                                                                                              \
        type b;                                                                                              \
        memcpy(&a, key, sizeof a);                                                                           \
        memcpy(&b, value, sizeof b);                                                                         \
        const bool results[] = {(a < b), a <= b, (a > b), a >= b, a == b, a != b};                           \
        return results[comparison - SW_LT];                                                                  \
    }

static inline bool compares(sw_scalar scalar, const void *key, sw_comparison comparison, const void *value)
{
    switch (scalar) {
        COMPARE_AS(SW_I8, int8_t)
        COMPARE_AS(SW_I16, int16_t)
        COMPARE_AS(SW_I32, int32_t)
        COMPARE_AS(SW_I64, int64_t)
        COMPARE_AS(SW_U8, uint8_t)
        COMPARE_AS(SW_U16, uint16_t)
        COMPARE_AS(SW_U32, uint32_t)
        COMPARE_AS(SW_U64, uint64_t)
        COMPARE_AS(SW_F32, float)
        COMPARE_AS(SW_F64, double)
    }
    return false;
}

#endif
