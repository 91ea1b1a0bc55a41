/* The CUDA kernel around a user's loop body; see codelets/shared/kernel/program.h. */
#include "codelets/loop/shape.h"
#include "codelets/loop/tree.cuh"

constexpr unsigned sw_unroll = sw_user_loop::unroll;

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

/* Runs the iteration at a position, and gives its contributions. */
template <int rank, class Body>
static __forceinline__ auto sw_iterate(const Body &body, const sw_loop_shape &shape,
                                       const sw_loop_launch &launch, uint64_t position)
{
    sw_user_loop::reductions contributions;
    if constexpr (sw_group > 1)
        __syncwarp(sw_group_mask());
    if constexpr (rank == 1) {
        body(contributions, position, shape.first_column + position);
    } else {
        sw_offset column = position;
        sw_offset row = sw_divide(column, shape.columns, launch.columns_inverse);
        if constexpr (rank == 2) {
            body(contributions, position, shape.first_row + row, shape.first_column + column);
        } else {
            const sw_offset plane = sw_divide(row, shape.rows, launch.rows_inverse);
            body(contributions, position, shape.first_plane + plane, shape.first_row + row,
                 shape.first_column + column);
        }
    }
    return contributions.at(position);
}

/* A thread's unrolled iterations lie a warp apart, so their addresses differ by constants. */
template <class Iteration>
static __forceinline__ void sw_for_all(const Iteration &iteration, uint64_t count, bool is_unrolled)
{
    constexpr unsigned tile = sw_warp_size * sw_unroll;
    const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    const uint32_t threads = gridDim.x * blockDim.x;
    const uint64_t tiled = sw_unroll > 1 && is_unrolled ? count / tile * tile : 0;
#pragma unroll 1
    for (uint64_t at = uint64_t{thread / sw_warp_size} * tile + thread % sw_warp_size; at < tiled;
         at += uint64_t{threads} * sw_unroll) {
#pragma unroll
        for (unsigned turn = 0; turn < sw_unroll; turn++)
            iteration(at + turn * sw_warp_size);
    }
#pragma unroll 1
    for (uint64_t at = tiled + thread / sw_group; at < count; at += threads / sw_group)
        iteration(at);
}

/* Each block reduces a subtree, and the one that ends last joins their results. */
template <class Iteration>
static __forceinline__ void sw_reduce_all(const Iteration &iteration, const sw_site &site)
{
    using Result = decltype(iteration(0));
    const unsigned height = sw_subtree_height(site.count, gridDim.x, blockDim.x / sw_group);
    const unsigned blocks = site.count ? (site.count - 1 >> height) + 1 : 1;
    if (blockIdx.x >= blocks)
        return;
    Result result =
        sw_block_tree<sw_unroll, sw_group>(iteration, uint64_t{blockIdx.x} << height, height, site.count);
    if (blocks > 1) {
        __shared__ bool is_last;
        auto *results =
            reinterpret_cast<Result *>(static_cast<char *>(site.step->scratch) + SW_LOOP_RESULTS_AT);
        if (threadIdx.x == 0) {
            results[blockIdx.x] = result;
            __threadfence();
            is_last = atomicAdd(static_cast<unsigned *>(site.step->scratch), 1) == blocks - 1;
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
    if (threadIdx.x == 0)
        result.store(site.views, site.count == 0);
}

static __forceinline__ sw_user_loop sw_load_loop(const sw_step *step, uint32_t values_at, bool &halts)
{
    halts = step->halt;
    return sw_user_loop(step, sw_views(step), reinterpret_cast<const char *>(step) + values_at, step->count);
}

template <class Loop>
static __forceinline__ void sw_run(const Loop &loop, const sw_loop_shape &shape, const sw_loop_launch &launch)
{
    const auto iteration = [&](uint64_t position) __attribute__((always_inline))
    {
        return sw_iterate<Loop::rank>(loop, shape, launch, position);
    };
    if constexpr (Loop::reductions::exists)
        sw_reduce_all(iteration, loop);
    else
        sw_for_all(iteration, loop.count, launch.is_unrolled);
}

/* Addresses and shapes are parameters, which take no registers. Only there does `restrict` let the loads of
 * one iteration pass the stores of another. */
#define SW_ARRAY_PARAMETERS(array) , void *__restrict__ array##_address, const sw_shape array##_shape
#define SW_PIN_ARRAY(array) loop.array.pin(array##_address, array##_shape);

extern "C" __global__ void SW_ENTRY(SW_STEP_PARAMETER ref, const sw_loop_shape shape,
                                    const sw_loop_launch launch SW_EACH_ARRAY(SW_ARRAY_PARAMETERS))
{
    // Two calls, so that a step among the parameters is read through the constant cache.
    bool halts;
    sw_user_loop loop =
        ref.resident ? sw_load_loop(sw_resident_step(ref), launch.values_at, halts)
                     : sw_load_loop(reinterpret_cast<const sw_step *>(ref.words), launch.values_at, halts);
    SW_EACH_ARRAY(SW_PIN_ARRAY)
    if (!halts)
        sw_run(loop, shape, launch);
}
