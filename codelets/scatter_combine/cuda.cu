/* Combining in the order of the list. For each listed scalar, one thread takes all its positions in turn.
 * A floating-point sum skips the tiles that it fills by their summaries, which the whole GPU has made. */
#include "codelets/scatter_combine/kernels.cuh"
#include "codelets/scatter_combine/summary.h"
#include "codelets/shared/fields/chains.cuh"
#include "codelets/shared/fields/sorted.cuh"
#include "codelets/shared/radix/radix.h"

using namespace sw_combine;
using namespace sw_fields;

namespace
{

constexpr unsigned tile = 2048;
constexpr unsigned warps = threads / sw_warp_size;
constexpr unsigned staged_summaries = 128;

enum class pass {
    sum_roughly,
    guess,
    summarise,
    combine
};

/* A row of `tiles` summaries for every four bytes of a position's items, or none. */
struct summary_table {
    sw_summary *rows;
    uint64_t tiles;
};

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
    sw_summary summaries[staged_summaries];
    double sums[warps];
    unsigned skipped;

    /* For a whole block. The sum over the threads up to this one, and over all. */
    __device__ double scan(double value, double &total)
    {
        const unsigned lane = threadIdx.x % sw_warp_size;
        for (unsigned distance = 1; distance < sw_warp_size; distance *= 2)
            if (const double before = sw_shuffle_up(value, distance); lane >= distance)
                value += before;
        __syncthreads();
        if (lane == sw_warp_size - 1)
            sums[threadIdx.x / sw_warp_size] = value;
        __syncthreads();
        total = 0;
        for (unsigned warp = 0; warp < warps; total += sums[warp++])
            if (warp == threadIdx.x / sw_warp_size)
                value += total;
        return value;
    }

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
    sw_summary *const summaries; /* of its tiles */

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

    __device__ uint64_t last_key(uint64_t first) const
    {
        return key_at(sw_min(first + tile, count) - 1);
    }

    /* Whether there is such a tile, and a valid run that began earlier fills it. */
    __device__ bool is_filled(uint64_t first) const
    {
        return first > 0 && first < count && key_at(first - 1) == last_key(first) &&
               last_key(first) < field.limit;
    }

    /* Leaves the sum of this tile's last run in the `start` of the next one's summary. */
    __device__ void sum_roughly(uint64_t first) const
    {
        if (!is_filled(first + tile))
            return;
        stage(first, any_key);
        double sum = 0;
        for (unsigned row = threadIdx.x; row < tile; row += threads)
            sum += staged.keys[row] == staged.keys[tile - 1] ? values()[row] : 0;
        staged.scan(sum, sum);
        if (threadIdx.x == 0)
            summaries[first / tile + 1].start = to_bits(sum);
    }

    /* Turns those into guesses, for the tiles that the last run to start in this one fills. */
    __device__ void guess(uint64_t first) const
    {
        if (is_filled(first) || !is_filled(first + tile))
            return;
        const uint64_t key = last_key(first);
        double before = place(key);
        for (uint64_t next = first / tile + 1 + threadIdx.x;; next += threads) {
            const bool fills = next * tile < count && last_key(next * tile) == key;
            double total = 0;
            const double sum =
                before + staged.scan(fills ? from_bits<double>(summaries[next].start) : 0, total);
            if (fills)
                summaries[next].start = to_bits(static_cast<Scalar>(sum));
            before += total;
            if (!__syncthreads_and(fills))
                return;
        }
    }

    __device__ void summarise(uint64_t first) const
    {
        if (!is_filled(first))
            return;
        sw_summary own = sw_summary_from(summaries[first / tile].start, sizeof(Scalar));
        const unsigned rows = stage(first, any_key);
        constexpr unsigned each = tile / threads;
        for (unsigned row = threadIdx.x * each; row < min(rows, (threadIdx.x + 1) * each); row++)
            sw_summary_note(&own, to_bits(from_bits<Scalar>(own.end[0]) + values()[row]),
                            to_bits(from_bits<Scalar>(own.end[1]) + values()[row]));
        for (unsigned distance = 1; distance < sw_warp_size; distance *= 2) {
            const auto later = [&](uint64_t bits) { return sw_shuffle_down(bits, distance); };
            own = sw_summary_join(
                own, {own.start, {later(own.end[0]), later(own.end[1])}, later(own.low), later(own.high)},
                sizeof(Scalar));
        }
        if (threadIdx.x % sw_warp_size == 0)
            staged.summaries[threadIdx.x / sw_warp_size] = own;
        __syncthreads();
        if (threadIdx.x != 0)
            return;
        for (unsigned warp = 1; warp < warps; warp++)
            own = sw_summary_join(own, staged.summaries[warp], sizeof(Scalar));
        summaries[first / tile] = own;
    }

    /* Takes the sum of the thread that `leads` through the tiles from `next` on that `key` fills. Returns
     * where they end. */
    __device__ uint64_t skip_filled(uint64_t next, uint64_t key, bool leads, Held &held) const
    {
        for (unsigned filled = staged_summaries; filled == staged_summaries; next += filled * tile) {
            const uint64_t mine = next + threadIdx.x * tile;
            const bool fills = threadIdx.x < staged_summaries && mine < count && last_key(mine) == key;
            if (fills)
                staged.summaries[threadIdx.x] = summaries[mine / tile];
            filled = __syncthreads_count(fills);
            for (unsigned done = 0; done < filled; done++) {
                if (leads) {
                    uint64_t sum = to_bits(held);
                    while (done < filled && sw_summary_apply(&staged.summaries[done], &sum, sizeof held))
                        done++;
                    held = from_bits<Held>(sum);
                    staged.skipped = done;
                }
                __syncthreads();
                done = staged.skipped;
                const unsigned rows = done < filled ? stage(next + done * tile, key) : 0;
                if (leads)
                    held = add_run(held, 0, rows);
            }
        }
        return next;
    }

    /* Combines the runs that start in this tile, and follows the last of them through later tiles. */
    __device__ void combine(uint64_t first) const
    {
        const uint64_t before = first > 0 ? key_at(first - 1) : any_key;
        const uint64_t last = last_key(first);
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
        uint64_t next = first + tile;
        if constexpr (std::is_floating_point_v<Scalar>)
            if (summaries && is_filled(next))
                next = skip_filled(next, last, has_last, held);
        for (; last < field.limit && next < count && key_at(next) == last; next += tile) {
            const unsigned next_rows = stage(next, last);
            if (has_last)
                held = add_run(held, 0, staged.run_end(0, next_rows));
        }
        if (has_last)
            place(last) = op.store(held);
    }
};

template <pass which>
__global__ void __launch_bounds__(threads)
    visit_sorted(SW_STEP_PARAMETER ref, const __grid_constant__ sorted_list sorted, const summary_table table)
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
        [[maybe_unused]] constexpr bool is_real = std::is_floating_point_v<typename Op::Scalar>;
        const uint64_t first_row = sw_views(step)[field.view].parameter / sizeof(float);
        for (uint64_t task = part.rank; task / width * tile < count; task += part.size) {
            const auto component = static_cast<uint32_t>(task % width);
            sw_summary *row = table.rows ? table.rows + (first_row + component) * table.tiles : nullptr;
            const sorted_column<Op> column{op, sorted, field, staged, count, width, component, row};
            if constexpr (which == pass::combine)
                column.combine(task / width * tile);
            else if constexpr (is_real && which == pass::sum_roughly)
                column.sum_roughly(task / width * tile);
            else if constexpr (is_real && which == pass::guess)
                column.guess(task / width * tile);
            else if constexpr (is_real)
                column.summarise(task / width * tile);
        }
    });
}

/* Or 0, if the step has no floating-point sum, or too short a list to repay three more kernels. */
size_t summary_bytes(const sw_step *step)
{
    constexpr uint64_t fewest_tiles = 16;
    uint64_t rows = 0;
    for (uint32_t field = 0; field < sw_field_count(step); field++) {
        const sw_view &view = sw_views(step)[SW_FIRST_FIELD + field];
        if (sw_field_combiner(step, field)->kind == SW_ADD_REALS)
            rows = sw_max(rows, view.parameter / sizeof(float) + view.item_size / view.scalar_size);
    }
    const uint64_t tiles = sw_divide_up(step->count, tile);
    return tiles < fewest_tiles ? 0 : sw_radix_room(rows * tiles, sizeof(sw_summary));
}

/* Sorting the items along with the indexes spares a gather. It needs their alignment, which only an array of
 * their own type is sure to have. */
bool carries_items(const sw_step *step)
{
    const sw_view &src = sw_views(step)[1];
    return src.item_size == src.scalar_size && src.item_size >= sizeof(uint32_t);
}

void combine_sorted(const sw_step *step, sw_launch *launch)
{
    const size_t bytes = summary_bytes(step);
    const sorted_list sorted =
        sort_list(step, carries_items(step), static_cast<char *>(step->scratch) + bytes, launch);
    const summary_table table = {bytes ? static_cast<sw_summary *>(step->scratch) : nullptr,
                                 sw_divide_up(step->count, tile)};
    const auto run = [&](auto kernel) {
        sw_launch_kernel(launch, kernel, blocks_for(step, launch, tile), threads, 0, sorted, table);
    };
    if (table.rows) {
        run(visit_sorted<pass::sum_roughly>);
        run(visit_sorted<pass::guess>);
        run(visit_sorted<pass::summarise>);
    }
    run(visit_sorted<pass::combine>);
}

} // namespace

size_t sw_scatter_combine_gpu_scratch(const sw_step *step)
{
    if (step->count <= chains::most_positions || sw_combines_atomically(step))
        return 0;
    return summary_bytes(step) + sorted_list_scratch(step, carries_items(step));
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
        combine_sorted(step, launch);
}
