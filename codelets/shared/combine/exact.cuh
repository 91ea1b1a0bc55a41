/* Exact sums on a GPU. It includes no system header, so it can be compiled at run time too. */
#ifndef SW_COMBINE_EXACT_CUH
#define SW_COMBINE_EXACT_CUH

#include "codelets/gpu/warp.cuh"
#include "codelets/shared/combine/exact.h"

/* Adds no more than a digit to a word that other threads add to as well. */
static __device__ __forceinline__ void sw_exact_add_word(sw_exact_sum *sum, unsigned word, int64_t value)
{
    constexpr unsigned long long far = 1ULL << 61;
    auto *place = reinterpret_cast<unsigned long long *>(sum->words + word);
    if (value == 0 || atomicAdd(place, static_cast<unsigned long long>(value)) + far < 2 * far)
        return;
    const auto taken = static_cast<int64_t>(atomicExch(place, 0ULL));
    atomicAdd(place, static_cast<unsigned long long>(sw_exact_digit(taken)));
    atomicAdd(place + 1, static_cast<unsigned long long>(taken >> SW_EXACT_DIGIT_BITS));
}

inline __device__ __noinline__ void sw_exact_add_real(sw_exact_sum *sum, double value)
{
    const sw_exact_term term = sw_exact_term_of(static_cast<uint64_t>(__double_as_longlong(value)));
#pragma unroll
    for (unsigned w = 0; w < SW_EXACT_TERM_WORDS; w++)
        sw_exact_add_word(sum, term.first + w, term.words[w]);
}

/* Adds one word of `part` to `sum`. */
static __device__ __forceinline__ void sw_exact_merge_word(sw_exact_sum *sum, const sw_exact_sum *part,
                                                           unsigned word)
{
    const int64_t value = part->words[word];
    const bool carries = word < SW_EXACT_DIGITS - 1;
    sw_exact_add_word(sum, word, carries ? sw_exact_digit(value) : value);
    if (carries)
        sw_exact_add_word(sum, word + 1, value >> SW_EXACT_DIGIT_BITS);
}

/* A thread's own part of a sum, in registers. Each level takes the rounding errors of the one before, and
 * the superaccumulator takes those of the last, which are rare. */
struct sw_expansion {
    static constexpr unsigned depth = 3;
    double levels[depth] = {};

    __device__ __forceinline__ void add(sw_exact_sum *sum, double value)
    {
        // 2^40 smaller ones cannot overflow a level.
        constexpr double huge = 0x1p970;
        if (fabs(value) < huge) {
#pragma unroll
            for (unsigned n = 0; n < depth; n++) {
                const double total = __dadd_rn(levels[n], value);
                const double taken = total - levels[n];
                value = (levels[n] - (total - taken)) + (value - taken);
                levels[n] = total;
                if (n > 0 && value == 0)
                    return;
            }
        }
        sw_exact_add_real(sum, value);
    }

    /* Every lane calls it. Lane 0 gathers the others' levels first, since atomics on one word take turns. */
    __device__ __forceinline__ void flush(sw_exact_sum *sum)
    {
        const unsigned lane = threadIdx.x % sw_warp_size;
#pragma unroll 1
        for (unsigned distance = sw_warp_size / 2; distance > 0; distance /= 2) {
            double given[depth];
#pragma unroll
            for (unsigned n = 0; n < depth; n++)
                given[n] = sw_shuffle_down(levels[n], distance);
#pragma unroll
            for (unsigned n = 0; n < depth; n++)
                if (lane < distance && given[n] != 0)
                    add(sum, given[n]);
        }
#pragma unroll
        for (unsigned n = 0; n < depth; n++)
            if (lane == 0 && levels[n] != 0)
                sw_exact_add_real(sum, levels[n]);
    }
};

#endif
