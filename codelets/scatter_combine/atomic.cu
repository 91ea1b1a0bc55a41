/* Combining in any order. To spare the atomics, a warp first combines neighbours with the same index, and a
 * block works on its own copy of a small field. */
#include "codelets/scatter_combine/kernels.cuh"

using namespace sw_combine;

namespace sw_fields
{
namespace
{

constexpr unsigned most_copied_bytes = 32 * 1024;
constexpr unsigned copies_per_multiprocessor = 6;
/* A copy pays if each of its items is hit about this often. */
constexpr unsigned fewest_hits = 2;

template <class T> using atomic_word = std::conditional_t<std::is_same_v<T, uint64_t>, unsigned long long, T>;

template <class T> __device__ void combine_into(const adder<T> &, T *place, T held)
{
    atomicAdd(reinterpret_cast<atomic_word<T> *>(place), held);
}

template <class T> __device__ void combine_into(const least<T> &op, T *place, T held)
{
    auto *word = reinterpret_cast<atomic_word<T> *>(place);
    // A stale value is never less than the present one, so it does no harm.
    for (T seen = *place, now; held < op.load(seen); seen = now)
        if ((now = atomicCAS(word, seen, op.store(held))) == seen)
            break;
}

/* For a whole warp. Says whether the lane starts a run of equal places, and if so gives it the run's result.
 */
template <class Op> __device__ bool combine_runs(const Op &op, uint64_t place, typename Op::Held &held)
{
    const unsigned lane = threadIdx.x % lanes;
    const bool starts = __shfl_up_sync(all_lanes, place, 1) != place || lane == 0;
    const unsigned starters = __ballot_sync(all_lanes, starts);
    if (starters == all_lanes)
        return true;
    const unsigned later = starters >> lane >> 1;
    const unsigned left = later ? __ffs(later) : lanes - lane;
#pragma unroll
    for (unsigned distance = 1; distance < lanes; distance *= 2) {
        const auto other = __shfl_down_sync(all_lanes, held, distance);
        if (distance < left)
            held = op(held, other);
    }
    return starts;
}

template <class Op>
__device__ uint64_t deposit(const Op &op, typename Op::Scalar *scalars, const sw_field &field,
                            const sw_index_list &list, uint64_t count, share part)
{
    constexpr uint64_t nowhere = UINT64_MAX;
    constexpr unsigned tile = threads * unroll;
    const uint32_t width = field.item_size / sizeof *scalars;
    const uint64_t total = count * width;
    uint64_t fault = no_fault;
    for (uint64_t first = uint64_t{part.rank} * tile; first < total; first += uint64_t{part.size} * tile) {
        uint64_t places[unroll];
        typename Op::Held held[unroll];
#pragma unroll
        for (unsigned u = 0; u < unroll; u++) {
            const uint64_t at = sw_min(first + u * threads + threadIdx.x, total - 1);
            places[u] = sw_index_at(&list, width == 1 ? at : at / width);
            held[u] = load_packed(op, field.packed, at);
        }
#pragma unroll
        for (unsigned u = 0; u < unroll; u++) {
            const uint64_t at = first + u * threads + threadIdx.x;
            const uint64_t position = width == 1 ? at : at / width;
            if (at < total && places[u] >= field.limit)
                fault = sw_min(fault, position);
            const uint64_t place =
                at < total && places[u] < field.limit ? (places[u] - position) * width + at : nowhere;
            if (combine_runs(op, place, held[u]) && place != nowhere)
                combine_into(op, scalars + place, held[u]);
        }
    }
    return fault;
}

__global__ void __launch_bounds__(threads, copies_per_multiprocessor)
    combine_fields(SW_STEP_PARAMETER ref, const unsigned copied_bytes)
{
    extern __shared__ uint64_t copy_words[];
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    const share part = share_of(step);
    const sw_field field = sw_field_of(step, part.field);
    const sw_index_list list = sw_index_list_of(step);
    const uint64_t count = step->count;
    uint64_t fault = no_fault;
    with_functor(*sw_field_combiner(step, part.field), [&](const auto op) {
        using Scalar = typename decltype(op)::Scalar;
        if constexpr (sizeof(Scalar) >= sizeof(uint32_t)) {
            auto *scalars = reinterpret_cast<Scalar *>(field.items);
            __builtin_assume(__isGlobal(scalars));
            if (field.limit * field.item_size > copied_bytes) {
                fault = deposit(op, scalars, field, list, count, part);
                return;
            }
            auto *copy = reinterpret_cast<Scalar *>(copy_words);
            const auto copied = static_cast<unsigned>(field.limit * field.item_size / sizeof(Scalar));
            const Scalar neutral = op.store(op.neutral());
            for (unsigned at = threadIdx.x; at < copied; at += threads)
                copy[at] = neutral;
            __syncthreads();
            fault = deposit(op, copy, field, list, count, part);
            __syncthreads();
            for (unsigned at = threadIdx.x; at < copied; at += threads)
                if (to_bits(copy[at]) != to_bits(neutral))
                    combine_into(op, scalars + at, op.load(copy[at]));
        }
    });
    report_lowest(step, field, fault);
}

} // namespace

void combine_atomically(const sw_step *step, sw_launch *launch)
{
    const uint32_t fields = sw_field_count(step);
    const uint64_t few_blocks = blocks_for(step, launch, threads * unroll, copies_per_multiprocessor);
    uint64_t copied_bytes = 0;
    for (uint32_t number = 0; number < fields; number++) {
        const sw_field field = sw_field_of(step, number);
        const uint64_t bytes = field.limit * field.item_size;
        if (bytes <= most_copied_bytes && field.limit * fewest_hits * (few_blocks / fields) <= step->count)
            copied_bytes = sw_max(copied_bytes, bytes);
    }
    sw_launch_kernel(launch, combine_fields,
                     copied_bytes > 0 ? few_blocks : blocks_for(step, launch, threads * unroll), threads,
                     copied_bytes, static_cast<unsigned>(copied_bytes));
}

} // namespace sw_fields
