/* Combining in the order of the list. For each listed scalar, one thread takes all its positions in turn. */
#include "codelets/scatter_combine/kernels.cuh"
#include "codelets/shared/fields/chains.cuh"
#include "codelets/shared/fields/sorted.cuh"

using namespace sw_combine;
using namespace sw_fields;

namespace
{

constexpr unsigned tile = 2048;

struct no_repeats {
    __device__ void build(const sw_step *)
    {
    }
};

template <class Repeats> __global__ void __launch_bounds__(threads) combine_chains(SW_STEP_PARAMETER ref)
{
    constexpr bool chained = std::is_same_v<Repeats, chains>;
    __shared__ Repeats repeats;
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    repeats.build(step);
    const share part = share_of(step);
    const sw_field field = sw_field_of(step, part.field);
    const sw_index_list list = sw_index_list_of(step);
    uint64_t fault = no_fault;
    with_functor(*sw_field_combiner(step, part.field), [&](const auto op) {
        using Scalar = typename decltype(op)::Scalar;
        const uint32_t width = field.item_size / sizeof(Scalar);
        const uint64_t total = step->count * width;
        for (uint64_t at = uint64_t{part.rank} * threads + threadIdx.x; at < total;
             at += uint64_t{part.size} * threads) {
            const uint64_t position = width == 1 ? at : at / width;
            const uint64_t component = at - position * width;
            const uint64_t index = sw_index_at(&list, position);
            if (index >= field.limit) {
                fault = sw_min(fault, position);
                continue;
            }
            if constexpr (chained)
                if (!repeats.is_first(position))
                    continue;
            Scalar &place = reinterpret_cast<Scalar *>(field.items)[index * width + component];
            auto held = op(op.load(place), load_packed(op, field.packed, at));
            if constexpr (chained)
                for (unsigned next = repeats.next[position]; next != chains::end; next = repeats.next[next])
                    held = op(held, load_packed(op, field.packed, uint64_t{next} * width + component));
            place = op.store(held);
        }
    });
    report_lowest(step, field, fault);
}

/* A tile of the sorted list, with one component of its items. */
struct staging {
    uint64_t keys[tile];
    uint64_t words[tile];

    /* Where the run of equal keys that includes `at` ends. */
    __device__ unsigned run_end(unsigned at, unsigned rows) const
    {
        const uint64_t key = keys[at];
        unsigned reach = 1;
        for (; at + reach < rows && keys[at + reach] == key; reach *= 2)
            at += reach;
        while (reach /= 2)
            if (at + reach < rows && keys[at + reach] == key)
                at += reach;
        return at + 1;
    }
};

template <class Op> struct sorted_column {
    using Held = typename Op::Held;
    using Scalar = typename Op::Scalar;
    static constexpr uint64_t any_key = UINT64_MAX;

    const Op op;
    const sorted_list &sorted;
    const sw_field &field;
    staging &staged;
    const uint64_t count;
    const uint32_t width;
    const uint32_t component;

    __device__ uint64_t key_at(uint64_t at) const
    {
        return sw_index_at(&sorted.indexes, at) & sorted.mask;
    }

    __device__ Held *values() const
    {
        return reinterpret_cast<Held *>(staged.words);
    }

    __device__ Scalar &place(uint64_t key) const
    {
        return reinterpret_cast<Scalar *>(field.items)[key * width + component];
    }

    /* Stages a tile's keys, and the values of those up to `last_wanted`. Returns the number of rows. */
    __device__ unsigned stage(uint64_t first, uint64_t last_wanted) const
    {
        const auto rows = static_cast<unsigned>(sw_min(tile, count - first));
        __syncthreads();
#pragma unroll 4
        for (unsigned row = threadIdx.x; row < rows; row += threads) {
            const uint64_t index = sw_index_at(&sorted.indexes, first + row);
            staged.keys[row] = index & sorted.mask;
            if ((index & sorted.mask) > last_wanted)
                continue;
            const uint64_t item = sorted.items ? first + row : sw_index_at(&sorted.positions, first + row);
            const Held value =
                load_packed(op, sorted.items ? sorted.items : field.packed, item * width + component);
            values()[row] = index < field.limit ? value : op.neutral();
        }
        __syncthreads();
        return rows;
    }

    __device__ Held add_run(Held held, unsigned begin, unsigned end) const
    {
#pragma unroll 8
        for (unsigned row = begin; row < end; row++)
            held = op(held, values()[row]);
        return held;
    }

    /* Combines the runs that start in this tile, and follows the last of them through later tiles. */
    __device__ void combine(uint64_t first) const
    {
        const uint64_t before = first > 0 ? key_at(first - 1) : any_key;
        const uint64_t last = key_at(sw_min(first + tile, count) - 1);
        if (last == before)
            return;
        const unsigned rows = stage(first, any_key);
        bool has_last = false;
        Held held{};
        for (unsigned row = threadIdx.x; row < rows; row += threads) {
            const uint64_t key = staged.keys[row];
            if (key == (row > 0 ? staged.keys[row - 1] : before) || key >= field.limit)
                continue;
            held = add_run(op.load(place(key)), row, staged.run_end(row, rows));
            has_last = key == last;
            if (!has_last)
                place(key) = op.store(held);
        }
        for (uint64_t next = first + tile; last < field.limit && next < count && key_at(next) == last;
             next += tile) {
            const unsigned next_rows = stage(next, last);
            if (has_last)
                held = add_run(held, 0, staged.run_end(0, next_rows));
        }
        if (has_last)
            place(last) = op.store(held);
    }
};

__global__ void __launch_bounds__(threads)
    combine_sorted(SW_STEP_PARAMETER ref, const __grid_constant__ sorted_list sorted)
{
    __shared__ staging staged;
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    const share part = share_of(step);
    const sw_field field = sw_field_of(step, part.field);
    const uint64_t count = step->count;
    with_functor(*sw_field_combiner(step, part.field), [&](auto op) {
        using Op = decltype(op);
        const uint32_t width = field.item_size / sizeof(typename Op::Scalar);
        for (uint64_t task = part.rank; task / width * tile < count; task += part.size)
            sorted_column<Op>{op, sorted, field, staged, count, width, static_cast<uint32_t>(task % width)}
                .combine(task / width * tile);
    });
}

/* Sorting the items along with the indexes spares a gather. It needs their alignment, which only an array of
 * their own type is sure to have. */
bool carries_items(const sw_step *step)
{
    const sw_view &src = sw_views(step)[1];
    return src.item_size == src.scalar_size && src.item_size >= sizeof(uint32_t);
}

} // namespace

size_t sw_scatter_combine_gpu_scratch(const sw_step *step)
{
    if (step->count <= chains::most_positions || sw_combines_atomically(step))
        return 0;
    return sorted_list_scratch(step, carries_items(step));
}

void sw_scatter_combine_gpu(const sw_step *step, sw_launch *launch)
{
    if (sw_field_count(step) == 0)
        return;
    if (sw_list_is_unique(step))
        sw_launch_kernel(launch, combine_chains<no_repeats>, blocks_for(step, launch, threads), threads, 0);
    else if (sw_combines_atomically(step))
        combine_atomically(step, launch);
    else if (step->count <= chains::most_positions)
        sw_launch_kernel(launch, combine_chains<chains>, blocks_for(step, launch, threads), threads, 0);
    else
        sw_launch_kernel(launch, combine_sorted, blocks_for(step, launch, tile), threads, 0,
                         sort_list(step, carries_items(step), step->scratch, launch));
}
