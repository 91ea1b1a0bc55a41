/* Sharing a loop's positions among the first `grid` blocks of a launch. */
#ifndef SW_CODELETS_LOOP_GRID_CUH
#define SW_CODELETS_LOOP_GRID_CUH

#include "codelets/loop/shape.h"
#include "codelets/loop/tree.cuh"
#include "codelets/shared/kernel/bound.cuh"

/* Leaves the remainder in `value`. The product is too small by at most one. */
static __forceinline__ sw_offset sw_divide(sw_offset &value, sw_offset divisor, uint64_t inverse)
{
    const sw_offset quotient =
        sizeof value == 4 ? __umulhi(value, inverse >> 32) : __umul64hi(value, inverse);
    value -= quotient * divisor;
    const bool is_short = value >= divisor;
    value -= is_short ? divisor : 0;
    return quotient + is_short;
}

/* A thread's unrolled iterations lie a warp apart, so their addresses differ by constants. */
template <unsigned unroll, class Iteration>
static __forceinline__ void sw_for_all(const Iteration &iteration, uint64_t count, unsigned grid,
                                       bool is_unrolled)
{
    constexpr unsigned tile = sw_warp_size * unroll;
    const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    const uint32_t threads = grid * blockDim.x;
    const uint64_t tiled = unroll > 1 && is_unrolled ? count / tile * tile : 0;
#pragma unroll 1
    for (uint64_t at = uint64_t{thread / sw_warp_size} * tile + thread % sw_warp_size; at < tiled;
         at += uint64_t{threads} * unroll) {
#pragma unroll
        for (unsigned turn = 0; turn < unroll; turn++)
            iteration(at + turn * sw_warp_size);
    }
#pragma unroll 1
    for (uint64_t at = tiled + thread / sw_group; at < count; at += threads / sw_group)
        iteration(at);
}

/* Each block reduces a subtree, and the one that ends last joins their results. Only that one calls
 * `finish`, in all its threads, of which the first has the result. */
template <unsigned unroll, class Iteration, class Finish>
static __forceinline__ void sw_reduce_all(const Iteration &iteration, uint64_t count, unsigned grid,
                                          void *scratch, uint32_t *block_count, const Finish &finish)
{
    using Result = decltype(iteration(0));
    const unsigned height = sw_subtree_height(count, grid, blockDim.x / sw_group);
    const unsigned blocks = count ? (count - 1 >> height) + 1 : 1;
    if (blockIdx.x >= blocks)
        return;
    Result result = sw_block_tree<unroll, sw_group>(iteration, uint64_t{blockIdx.x} << height, height, count);
    if (blocks > 1) {
        __shared__ bool is_last;
        auto *results = reinterpret_cast<Result *>(static_cast<char *>(scratch) + SW_LOOP_RESULTS_AT);
        if (threadIdx.x == 0) {
            results[blockIdx.x] = result;
            __threadfence();
            is_last = atomicInc(block_count, blocks - 1) == blocks - 1;
            if (is_last)
                __threadfence();
        }
        __syncthreads();
        if (!is_last)
            return;
        result = sw_block_tree < sizeof(Result) <= 16 ? 8 : 1,
        1 > ([&](uint64_t block) { return results[block]; }, 0, sw_subtree_height(blocks, 1, blockDim.x),
             blocks);
    }
    finish(result);
}

#endif
