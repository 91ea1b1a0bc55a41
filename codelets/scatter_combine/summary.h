/* Adding in parallel, with the roundings of a plain loop.
 *
 * The numbers of one binade, which share a sign and an exponent, are evenly spaced. So while a running sum
 * stays within one, an addition moves it by a number of spaces that depends on the addend and, for a tie, on
 * whether the sum is even. A segment of the addends can therefore be tried ahead, from one even and one odd
 * number of the binade that a rough sum predicts. The true sum then skips the segment if it lies in that
 * binade and would not leave it. Otherwise the segment is added plainly, so a wrong guess costs only time.
 *
 * Numbers are held here as their bits, and `size` is that of a float or a double. */
#ifndef SW_SCATTER_COMBINE_SUMMARY_H
#define SW_SCATTER_COMBINE_SUMMARY_H

#include "codelets/base/step.h"

typedef struct sw_summary {
    uint64_t start;  /* the even number in the middle of the binade */
    uint64_t end[2]; /* the sums from it, and from the next number */
    uint64_t low;    /* the extremes of the first after any addition; with no addends, `low` is the greater */
    uint64_t high;
} sw_summary;

enum {
    /* The two sums move alike to within one space, and each level of joining may lose one more. */
    SW_SUMMARY_MARGIN = 32
};

SW_INLINE unsigned sw_fraction_bits(size_t size)
{
    return size == sizeof(float) ? 23 : 52;
}

SW_INLINE sw_summary sw_summary_from(uint64_t guess, size_t size)
{
    const unsigned half = sw_fraction_bits(size) - 1;
    const uint64_t start = (guess >> half | 1) << half;
    const sw_summary empty = {start, {start, start + 1}, UINT64_MAX, 0};
    return empty;
}

/* Takes in the two sums after one more addition. */
SW_INLINE void sw_summary_note(sw_summary *summary, uint64_t from_even, uint64_t from_odd)
{
    summary->end[0] = from_even;
    summary->end[1] = from_odd;
    summary->low = sw_min(summary->low, from_even);
    summary->high = sw_max(summary->high, from_even);
}

/* Whether the sums stay inside the binade when they start `shift` spaces further on. */
SW_INLINE bool sw_summary_stays(const sw_summary *summary, uint64_t shift, size_t size)
{
    const uint64_t lowest = summary->low + shift - SW_SUMMARY_MARGIN;
    const uint64_t highest = summary->high + shift + SW_SUMMARY_MARGIN;
    return ((lowest ^ summary->start) | (highest ^ summary->start)) >> sw_fraction_bits(size) == 0;
}

SW_INLINE uint64_t sw_summary_end(const sw_summary *summary, uint64_t sum)
{
    return (sum & 1 ? summary->end[1] - 1 : summary->end[0]) + sum - summary->start;
}

/* The summary of two neighbouring segments that have one start. */
SW_INLINE sw_summary sw_summary_join(sw_summary first, sw_summary second, size_t size)
{
    if (second.low > second.high)
        return first;
    const uint64_t shift = first.end[0] - first.start;
    const bool valid = sw_summary_stays(&second, 0, size);
    const sw_summary both = {first.start,
                             {sw_summary_end(&second, first.end[0]), sw_summary_end(&second, first.end[1])},
                             valid ? sw_min(first.low, second.low + shift) : 0,
                             valid ? sw_max(first.high, second.high + shift) : UINT64_MAX};
    return both;
}

/* Moves `*sum` past the segment, or returns false if only adding can tell. */
SW_INLINE bool sw_summary_apply(const sw_summary *summary, uint64_t *sum, size_t size)
{
    const unsigned bits = sw_fraction_bits(size);
    const uint64_t magnitudes = size == sizeof(float) ? INT32_MAX : INT64_MAX;
    const uint64_t infinity = magnitudes >> bits << bits;
    if (summary->low > summary->high)
        return true;
    if ((*sum & magnitudes) > infinity) {
        *sum = infinity | 1ULL << (bits - 1);
        return true;
    }
    if ((*sum ^ summary->start) >> bits != 0 || (*sum & magnitudes) == infinity)
        return false;
    // Only zeros leave a subnormal number where it is.
    if (*sum == 0 && summary->low == summary->start && summary->high == summary->start)
        return true;
    if (!sw_summary_stays(summary, 0, size) || !sw_summary_stays(summary, *sum - summary->start, size))
        return false;
    *sum = sw_summary_end(summary, *sum);
    return true;
}

#endif
