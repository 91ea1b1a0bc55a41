/* Exact sums of reals, in a superaccumulator: a fixed-point number as wide as the range of a double. This
 * header is C, CUDA C++ and NVRTC source alike. */
#ifndef SW_COMBINE_EXACT_H
#define SW_COMBINE_EXACT_H

#include "codelets/base/step.h"

enum {
    SW_EXACT_DIGIT_BITS = 32,
    SW_EXACT_DIGITS = 69, /* the 2,098 bits of that range, and room for carries */
    SW_EXACT_POSITIVE_INFINITIES = SW_EXACT_DIGITS,
    SW_EXACT_NEGATIVE_INFINITIES,
    SW_EXACT_NANS,
    SW_EXACT_WORDS,
    SW_EXACT_TERM_WORDS = 3,

    SW_DOUBLE_FRACTION_BITS = 52,
    SW_DOUBLE_NOT_FINITE = 2047 /* as a biased exponent */
};

/* Bit 0 stands for 2^-1074. A word holds one digit, so 2^31 terms can be added before a carry is due, and two
 * sums are added word by word, as integers. The last three words are counts. It starts as zeros. */
typedef struct sw_exact_sum {
    int64_t words[SW_EXACT_WORDS];
} sw_exact_sum;

/* What a number adds to the words from `first` on. */
typedef struct sw_exact_term {
    int64_t words[SW_EXACT_TERM_WORDS];
    uint32_t first;
} sw_exact_term;

SW_INLINE int64_t sw_exact_digit(int64_t word)
{
    return (uint32_t)word;
}

/* `value` times 2^`position`. */
SW_INLINE sw_exact_term sw_exact_term_at(int64_t value, uint32_t position)
{
    const uint32_t shift = position % SW_EXACT_DIGIT_BITS;
    const uint64_t low = (uint64_t)value << shift;
    const sw_exact_term term = {{sw_exact_digit((int64_t)low), (int64_t)(low >> SW_EXACT_DIGIT_BITS),
                                 value >> SW_EXACT_DIGIT_BITS >> (SW_EXACT_DIGIT_BITS - shift)},
                                position / SW_EXACT_DIGIT_BITS};
    return term;
}

SW_INLINE uint32_t sw_double_exponent(uint64_t bits)
{
    return (uint32_t)(bits >> SW_DOUBLE_FRACTION_BITS) & SW_DOUBLE_NOT_FINITE;
}

/* The double that has these bits. */
SW_INLINE sw_exact_term sw_exact_term_of(uint64_t bits)
{
    const int64_t one = (int64_t)1 << SW_DOUBLE_FRACTION_BITS;
    const int64_t fraction = (int64_t)bits & (one - 1);
    const uint32_t exponent = sw_double_exponent(bits);
    const bool negative = (int64_t)bits < 0;
    if (exponent == SW_DOUBLE_NOT_FINITE) {
        const sw_exact_term counts = {{!fraction && !negative, !fraction && negative, fraction != 0},
                                      SW_EXACT_POSITIVE_INFINITIES};
        return counts;
    }
    const int64_t magnitude = exponent ? one + fraction : fraction;
    return sw_exact_term_at(negative ? -magnitude : magnitude, exponent ? exponent - 1 : 0);
}

/* Leaves each word but the highest with one digit, and that one with the sign. `sign` multiplies the sum. */
SW_INLINE void sw_exact_carry(sw_exact_sum *sum, int sign)
{
    int64_t carry = 0;
    for (int d = 0; d < SW_EXACT_DIGITS - 1; d++) {
        const int64_t word = sign * sum->words[d] + carry;
        sum->words[d] = sw_exact_digit(word);
        carry = word >> SW_EXACT_DIGIT_BITS;
    }
    sum->words[SW_EXACT_DIGITS - 1] = sign * sum->words[SW_EXACT_DIGITS - 1] + carry;
}

/* The 64 bits from `position` on, of a carried sum that is not negative. */
SW_INLINE uint64_t sw_exact_bits_from(const sw_exact_sum *sum, uint32_t position)
{
    const int64_t *words = sum->words + position / SW_EXACT_DIGIT_BITS;
    const uint32_t shift = position % SW_EXACT_DIGIT_BITS;
    return ((uint64_t)words[0] | (uint64_t)words[1] << SW_EXACT_DIGIT_BITS) >> shift |
           (uint64_t)words[2] << SW_EXACT_DIGIT_BITS << (SW_EXACT_DIGIT_BITS - shift);
}

SW_INLINE bool sw_exact_has_bits_below(const sw_exact_sum *sum, uint32_t position)
{
    int64_t bits =
        sum->words[position / SW_EXACT_DIGIT_BITS] & (((int64_t)1 << position % SW_EXACT_DIGIT_BITS) - 1);
    for (uint32_t d = 0; d < position / SW_EXACT_DIGIT_BITS; d++)
        bits |= sum->words[d];
    return bits != 0;
}

/* How many bits such a sum has. */
SW_INLINE uint32_t sw_exact_bit_count(const sw_exact_sum *sum)
{
    uint32_t top = SW_EXACT_DIGITS - 1;
    while (top > 0 && sum->words[top] == 0)
        top--;
    uint32_t count = top * SW_EXACT_DIGIT_BITS;
    for (int64_t word = sum->words[top]; word; word >>= 1)
        count++;
    return count;
}

/* The bits of the nearest real of `size` bytes, with ties to even. It spoils the sum. */
SW_INLINE uint64_t sw_exact_round(sw_exact_sum *sum, uint32_t size)
{
    const uint32_t fraction_bits = size == sizeof(float) ? 23 : SW_DOUBLE_FRACTION_BITS;
    const uint32_t least_position = size == sizeof(float) ? 1074 - 149 : 0;
    const uint64_t sign_bit = (uint64_t)1 << (8 * size - 1);
    const uint64_t infinity = (sign_bit - 1) >> fraction_bits << fraction_bits;
    const bool above = sum->words[SW_EXACT_POSITIVE_INFINITIES] != 0;
    const bool below = sum->words[SW_EXACT_NEGATIVE_INFINITIES] != 0;
    if (sum->words[SW_EXACT_NANS] || (above && below))
        return infinity | (uint64_t)1 << (fraction_bits - 1);
    if (above || below)
        return below ? sign_bit | infinity : infinity;

    sw_exact_carry(sum, 1);
    const uint64_t sign = sum->words[SW_EXACT_DIGITS - 1] < 0 ? sign_bit : 0;
    if (sign)
        sw_exact_carry(sum, -1);
    const uint32_t count = sw_exact_bit_count(sum);
    const uint32_t last = (uint32_t)sw_max(count, least_position + fraction_bits + 1) - fraction_bits - 1;
    const uint64_t kept = sw_exact_bits_from(sum, last);
    const bool up = last > 0 && (sw_exact_bits_from(sum, last - 1) & 1) &&
                    ((kept & 1) || sw_exact_has_bits_below(sum, last - 1));
    // The leading bit of a normal number, and a carry out of the fraction, raise the exponent.
    return sign | sw_min(infinity, ((uint64_t)(last - least_position) << fraction_bits) + kept + up);
}

/* Rounds it into scalar `at` of an array of reals of `size` bytes. */
SW_INLINE void sw_exact_store(sw_exact_sum *sum, void *reals, uint64_t at, uint32_t size)
{
    const uint64_t bits = sw_exact_round(sum, size);
    if (size == sizeof(float))
        ((uint32_t *)reals)[at] = (uint32_t)bits;
    else
        ((uint64_t *)reals)[at] = bits;
}

#ifndef SW_DEVICE_COMPILER
/* Adds `count` reals of `size` bytes, which lie `stride` scalars apart. */
void sw_exact_add(sw_exact_sum *sum, const void *reals, size_t count, size_t stride, size_t size);

/* Adds `part` to a sum that other threads add to as well. */
void sw_exact_merge(sw_exact_sum *shared, const sw_exact_sum *part);
#endif

#endif
