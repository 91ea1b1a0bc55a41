/* Adding to a superaccumulator one term at a time is slow. So a tile of reals is first cut, in vector
 * registers, at two fixed bit positions below its greatest item, and the pieces are summed as integers. Items
 * within 2^50 of the greatest leave nothing over. What others leave goes round again. */
#include "codelets/shared/combine/exact.h"

#include "codelets/base/isa.h"

#include <string.h>

enum {
    TILE = 1024,
    FEW = 16, /* are quicker one by one */
    MOST_ROUNDS = 4,
    /* Between a tile's greatest exponent and its first pivot's, which leaves room for either sign. */
    HEADROOM = 2,
    HIGH_HALF = 32
};

#define INLINE __attribute__((always_inline)) static inline

INLINE uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* 1.5 times a power of two. Adding a small enough item rounds that to the pivot's last place, and changes
 * the pivot's bits by just so many places. */
INLINE double pivot_of(uint32_t exponent)
{
    const uint64_t bits = (2 * (uint64_t)exponent + 1) << (SW_DOUBLE_FRACTION_BITS - 1);
    double pivot = 0;
    memcpy(&pivot, &bits, sizeof pivot);
    return pivot;
}

INLINE void add_term(sw_exact_sum *sum, sw_exact_term term)
{
    for (int w = 0; w < SW_EXACT_TERM_WORDS; w++)
        sum->words[term.first + w] += term.words[w];
    const uint64_t far = (uint64_t)1 << 61;
    if ((((uint64_t)sum->words[term.first] + far) | ((uint64_t)sum->words[term.first + 1] + far) |
         ((uint64_t)sum->words[term.first + 2] + far)) >= 2 * far)
        sw_exact_carry(sum, 1);
}

INLINE uint32_t greatest_exponent(const double *items, size_t count)
{
    int32_t greatest = 0;
#pragma omp simd reduction(max : greatest)
    for (size_t i = 0; i < count; i++) {
        const int32_t high = (int32_t)(bits_of(items[i]) >> HIGH_HALF) & INT32_MAX;
        greatest = high > greatest ? high : greatest;
    }
    return sw_double_exponent((uint64_t)greatest << HIGH_HALF);
}

/* Returns whether anything is left in `rest`, which may be `items`. */
INLINE bool extract(sw_exact_sum *sum, double *rest, const double *items, size_t count, uint32_t exponent)
{
    const uint32_t lower = exponent > SW_DOUBLE_FRACTION_BITS ? exponent - SW_DOUBLE_FRACTION_BITS : 1;
    const double high_pivot = pivot_of(exponent);
    const double low_pivot = pivot_of(lower);
    uint64_t high = 0;
    uint64_t low = 0;
    uint64_t left = 0;
#pragma omp simd reduction(+ : high, low) reduction(| : left)
    for (size_t i = 0; i < count; i++) {
        const double first = items[i] + high_pivot;
        const double remainder = items[i] - (first - high_pivot);
        const double second = remainder + low_pivot;
        const double last = remainder - (second - low_pivot);
        rest[i] = last;
        high += bits_of(first);
        low += bits_of(second);
        left |= bits_of(last);
    }
    add_term(sum, sw_exact_term_at((int64_t)(high - count * bits_of(high_pivot)), exponent - 1));
    add_term(sum, sw_exact_term_at((int64_t)(low - count * bits_of(low_pivot)), lower - 1));
    return left << 1;
}

INLINE void add_tile(sw_exact_sum *sum, double *rest, const double *items, size_t count)
{
    for (int round = 0; round < MOST_ROUNDS && count >= FEW; round++, items = rest) {
        const uint32_t exponent = greatest_exponent(items, count) + HEADROOM;
        if (exponent + 1 >= SW_DOUBLE_NOT_FINITE)
            break;
        if (!extract(sum, rest, items, count, exponent))
            return;
    }
    for (size_t i = 0; i < count; i++)
        add_term(sum, sw_exact_term_of(bits_of(items[i])));
}

INLINE void add_all(sw_exact_sum *sum, const void *reals, size_t count, size_t stride, size_t size)
{
    _Alignas(64) double tile[TILE];
    for (size_t first = 0; first < count; first += TILE) {
        const size_t taken = sw_min(TILE, count - first);
        const void *start = (const char *)reals + first * stride * size;
        if (stride > 1 || size == sizeof(float)) {
            for (size_t i = 0; i < taken && stride > 1; i++)
                tile[i] = size == sizeof(float) ? ((const float *)start)[i * stride]
                                                : ((const double *)start)[i * stride];
#pragma omp simd
            for (size_t i = 0; i < (stride > 1 ? 0 : taken); i++)
                tile[i] = ((const float *)start)[i];
            start = tile;
        }
        add_tile(sum, tile, start, taken);
    }
}

#define DEFINE(name, target)                                                                                 \
    target static void name(sw_exact_sum *sum, const void *reals, size_t count, size_t stride, size_t size)  \
    {                                                                                                        \
        add_all(sum, reals, count, stride, size);                                                            \
    }
DEFINE(add_portable, )
#ifdef __x86_64__
DEFINE(add_avx2, SW_TARGET_AVX2)
DEFINE(add_avx512, SW_TARGET_AVX512)
#endif

void sw_exact_add(sw_exact_sum *sum, const void *reals, size_t count, size_t stride, size_t size)
{
    static void (*const variants[])(sw_exact_sum *, const void *, size_t, size_t, size_t) =
        SW_ISA_TABLE(add_portable, add_avx2, add_avx512);
    variants[sw_isa_level](sum, reals, count, stride, size);
}

void sw_exact_merge(sw_exact_sum *shared, const sw_exact_sum *part)
{
    // A full carry would fill every higher digit of a negative sum.
    int64_t carry = 0;
    for (int w = 0; w < SW_EXACT_WORDS; w++) {
        const bool carries = w < SW_EXACT_DIGITS - 1;
        const int64_t value = carry + (carries ? sw_exact_digit(part->words[w]) : part->words[w]);
        carry = carries ? part->words[w] >> SW_EXACT_DIGIT_BITS : 0;
        if (value)
            __atomic_fetch_add(&shared->words[w], value, __ATOMIC_RELAXED);
    }
}
