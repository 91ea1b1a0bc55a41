/* The one kernel behind gather, scatter and indexed fill. Threads take consecutive words of the consecutive
 * side, not whole items, so that wide items move as coalesced as narrow ones. */
#ifndef SW_CODELETS_INDEXED_CUH
#define SW_CODELETS_INDEXED_CUH

#include "codelets/core/launch.cuh"
#include "codelets/indexed/indexed.h"

namespace sw_indexed
{

constexpr unsigned threads = 256;
constexpr unsigned unroll = 4;
constexpr unsigned tile = threads * unroll;

/* The judge of a scatter without repeats, and of everything else. */
struct everyone_wins {
    __device__ bool operator()(const sw_index_list &, uint64_t, sw_target) const
    {
        return true;
    }
};

template <class Word> struct layout {
    sw_index_list list;
    Word *dense;
    Word *single;        /* the one array that plain indexes point into */
    uint32_t words;      /* per item */
    uint32_t reciprocal; /* 2^32 / words, rounded up */

    /* `offset` is below words + tile. */
    __device__ uint32_t items_in(uint32_t offset) const
    {
        return words == 1 ? offset : words > tile ? offset >= words : __umulhi(offset, reciprocal);
    }
};

/* One lane reports the lowest position of those that are here together. */
inline __device__ __noinline__ void report(const sw_step *step, uint32_t first, uint64_t position)
{
    const unsigned together = __activemask();
    for (unsigned others = together; others; others &= others - 1)
        position = sw_min(
            position, __shfl_sync(together, static_cast<unsigned long long>(position), __ffs(others) - 1));
    if (threadIdx.x % warpSize != __ffs(together) - 1)
        return;
    const sw_index_list list = sw_index_list_of(step);
    const sw_target target = sw_target_at(&list, position);
    if (target.array < step->view_count - first)
        sw_report_index(step, position, target.index, first + static_cast<uint32_t>(target.array));
    else
        sw_report_index(step, position, target.array, SW_FAULT_NO_ARRAY);
}

template <sw_direction direction, bool paired, class Word, class Judge>
__global__ void __launch_bounds__(threads)
    move_words(SW_STEP_PARAMETER ref, layout<Word> shape, const Judge wins)
{
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    shape.list.paired = paired;
    const uint32_t first = sw_first_target(direction);
    const sw_view *views = sw_views(step);
    const uint64_t total = step->count * shape.words;
    const uint64_t limit = paired ? step->view_count - first : sw_index_limit(views, views[first].length);
    const uint64_t any_limit = sw_index_limit(views, UINT64_MAX);
    uint64_t lowest_fault = UINT64_MAX;

    for (uint64_t start = uint64_t{blockIdx.x} * tile; start < total; start += uint64_t{gridDim.x} * tile) {
        const uint64_t start_item = shape.words == 1 ? start : start / shape.words;
        const auto start_part = static_cast<uint32_t>(start - start_item * shape.words);
        const auto present = static_cast<uint32_t>(sw_min(total - start, tile));
        Word *dense = shape.dense + start + threadIdx.x;
        sw_target targets[unroll];
        Word *listed[unroll];
        Word held[unroll];
#pragma unroll
        for (unsigned u = 0; u < unroll; u++) {
            const uint32_t local = u * threads + threadIdx.x;
            if (local >= present)
                continue;
            targets[u] = sw_target_at(&shape.list, start_item + shape.items_in(start_part + local));
            if (direction == SW_SCATTERING)
                held[u] = dense[u * threads];
        }
#pragma unroll
        for (unsigned u = 0; u < unroll; u++) {
            const uint32_t local = u * threads + threadIdx.x;
            listed[u] = nullptr;
            if (local >= present)
                continue;
            const uint32_t item = shape.items_in(start_part + local);
            const uint32_t part = start_part + local - item * shape.words;
            const sw_target target = targets[u];
            const bool exists = paired
                                    ? target.array < limit &&
                                          target.index < sw_min(any_limit, views[first + target.array].length)
                                    : target.index < limit;
            if (!exists) {
                lowest_fault = sw_min(lowest_fault, start_item + item);
            } else if (wins(shape.list, start_item + item, target)) {
                Word *items = paired ? static_cast<Word *>(views[first + target.array].data) : shape.single;
                listed[u] = items + target.index * shape.words + part;
                __builtin_assume(__isGlobal(listed[u]));
                if (direction == SW_GATHERING)
                    held[u] = *listed[u];
                else if (direction == SW_FILLING)
                    held[u] = static_cast<const Word *>(sw_values(step))[part];
            }
        }
#pragma unroll
        for (unsigned u = 0; u < unroll; u++)
            if (listed[u])
                *(direction == SW_GATHERING ? &dense[u * threads] : listed[u]) = held[u];
    }
    if (lowest_fault != UINT64_MAX)
        report(step, first, lowest_fault);
}

template <sw_direction direction, class Judge = everyone_wins>
static void launch_mover(const sw_step *step, sw_launch *launch, Judge wins = {})
{
    const sw_view *views = sw_views(step);
    const uint32_t item_size = sw_moved_item_size(step);
    uintptr_t bits = item_size;
    for (uint32_t v = 1; v < step->view_count; v++)
        bits |= uintptr_t(views[v].data);
    sw_with_word(bits, [&](auto word) {
        using Word = decltype(word);
        const sw_index_list list = sw_index_list_of(step);
        const uint32_t words = item_size / sizeof word;
        const layout<Word> shape = {
            list, direction == SW_FILLING ? nullptr : reinterpret_cast<Word *>(sw_view_start(&views[1])),
            list.paired ? nullptr : static_cast<Word *>(views[sw_first_target(direction)].data), words,
            static_cast<uint32_t>(sw_divide_up(uint64_t{1} << 32, words))};
        sw_launch_kernel(launch,
                         list.paired ? move_words<direction, true, Word, Judge>
                                     : move_words<direction, false, Word, Judge>,
                         sw_divide_up(step->count * words, tile), threads, 0, shape, wins);
    });
}

} // namespace sw_indexed

#endif
