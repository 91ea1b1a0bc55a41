/* What every filter kernel does with its block's tile: evaluate the selector, and learn how many items the
 * earlier tiles keep by looking back at their states (Merrill and Garland's decoupled look-back). Each warp
 * has one segment of the tile, made of rows of 32 positions. NVRTC compiles this too.
 *
 * A Selector is constructed from the step. Its mark(segment) fills the segment's masks. */
#ifndef SW_CODELETS_FILTER_TILE_CUH
#define SW_CODELETS_FILTER_TILE_CUH

#include "codelets/core/device.cuh"
#include "codelets/filter/layout.h"

namespace sw_filtering
{

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned warps = 8;
constexpr unsigned threads = warps * warp_size;
constexpr unsigned blocks_per_multiprocessor = 6;
constexpr unsigned tile_bytes = 32 * 1024;

/* How a launch divides its positions. Shared memory holds the masks, and then what the kernel stages. */
struct shape {
    uint32_t tile_length;
    uint32_t segment_length; /* a multiple of 128 */
    uint64_t *states;        /* one per tile, zeroed; NULL if there is only one tile */
    uint32_t *passes;        /* likewise; see general.cuh */
};

struct segment {
    uint64_t first;
    uint32_t length;
    uint32_t *masks; /* one per row, with zeros beyond the length */
};

static __device__ __forceinline__ unsigned lane_id()
{
    return threadIdx.x % warp_size;
}

static __device__ __forceinline__ unsigned warp_id()
{
    return threadIdx.x / warp_size;
}

/* How many lanes below this one have their bit set. */
static __device__ __forceinline__ unsigned rank_in(uint32_t mask)
{
    return __popc(mask & ((1U << lane_id()) - 1));
}

static __device__ __forceinline__ uint32_t warp_sum(uint32_t value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(all_lanes, value);
#else
    for (unsigned distance = 1; distance < warp_size; distance *= 2)
        value += __shfl_xor_sync(all_lanes, value, distance);
    return value;
#endif
}

template <class Word> static __device__ __forceinline__ Word peek(const Word *word)
{
    return *static_cast<const volatile Word *>(word);
}

template <class Word> static __device__ __forceinline__ void post(Word *word, Word value)
{
    *static_cast<volatile Word *>(word) = value;
}

/* Marks the positions `at` of a segment for which `keeps(at)` holds. */
template <class Test> static __device__ __forceinline__ void mark_rows(const segment &part, Test keeps)
{
    // A batch has no bounds checks between its loads, so they are all in flight at once.
    constexpr unsigned batch = 8;
    unsigned row = 0;
    for (; (row + batch) * warp_size <= part.length; row += batch) {
        bool kept[batch];
        uint32_t masks[batch];
#pragma unroll
        for (unsigned r = 0; r < batch; r++)
            kept[r] = keeps((row + r) * warp_size + lane_id());
#pragma unroll
        for (unsigned r = 0; r < batch; r++)
            masks[r] = __ballot_sync(all_lanes, kept[r]);
        if (lane_id() == 0) {
            auto *stored = reinterpret_cast<uint4 *>(part.masks + row);
            stored[0] = {masks[0], masks[1], masks[2], masks[3]};
            stored[1] = {masks[4], masks[5], masks[6], masks[7]};
        }
    }
#pragma unroll 1
    for (; row * warp_size < part.length; row++) {
        const unsigned at = row * warp_size + lane_id();
        const uint32_t mask = __ballot_sync(all_lanes, at < part.length && keeps(at));
        if (lane_id() == 0)
            part.masks[row] = mask;
    }
}

/* Calls `visit(at, kept, rank)` for each position of a segment, where `rank` of those before it are kept. */
template <class Visitor> static __device__ __forceinline__ void visit_rows(const segment &part, Visitor visit)
{
    unsigned before = 0;
    auto visit_row = [&](unsigned row, uint32_t mask) {
        visit(row * warp_size + lane_id(), (mask >> lane_id() & 1) != 0, before + rank_in(mask));
        before += __popc(mask);
    };
    unsigned row = 0;
    for (; (row + 4) * warp_size <= part.length; row += 4) {
        const uint4 masks = *reinterpret_cast<const uint4 *>(part.masks + row);
        visit_row(row, masks.x);
        visit_row(row + 1, masks.y);
        visit_row(row + 2, masks.z);
        visit_row(row + 3, masks.w);
    }
#pragma unroll 1
    for (; row * warp_size + lane_id() < part.length; row++)
        visit_row(row, part.masks[row]);
}

/* Sums the counts of all earlier tiles, with one warp. Blocks start in the order of their numbers, so those
 * that it waits for are running. */
static __device__ __forceinline__ uint64_t look_back(const uint64_t *states)
{
    uint64_t sum = 0;
    for (int nearest = static_cast<int>(blockIdx.x) - 1;;) {
        const int tile = nearest - static_cast<int>(lane_id());
        const uint64_t state = tile >= 0 ? peek(states + tile) : SW_TILE_SUMMED;
        const uint32_t summed = __ballot_sync(all_lanes, state >= SW_TILE_SUMMED);
        const uint32_t nearer = (summed & -summed) - 1;
        if (__ballot_sync(all_lanes, state == 0) & nearer)
            continue;
        sum += warp_sum(nearer >> lane_id() & 1 ? static_cast<uint32_t>(state) : 0);
        if (summed)
            return sum + (__shfl_sync(all_lanes, state, __popc(nearer)) & SW_TILE_COUNT_BITS);
        nearest -= warp_size;
    }
}

/* Every thread of a block makes one, then calls count() and place() in turn. */
struct tile {
    const sw_step *step;
    uint64_t *states;
    uint64_t first;
    uint32_t length; /* 0 for a block beyond the step's true count, which must return at once */
    segment part;
    char *staging;
    uint32_t kept;
    uint32_t kept_in_segment;
    uint32_t kept_before_segment; /* within the tile */
    uint64_t kept_before;

    __device__ __forceinline__ tile(const sw_step_ref &ref, const shape &launch)
        : step(sw_device_step(ref)), states(launch.states), first(uint64_t{blockIdx.x} * launch.tile_length)
    {
        extern __shared__ uint4 shared[];
        length = step ? static_cast<uint32_t>(sw_filter_room(step->count, first, launch.tile_length)) : 0;
        const uint32_t start = min(warp_id() * launch.segment_length, length);
        const uint32_t rows = launch.segment_length / warp_size;
        auto *masks = reinterpret_cast<uint32_t *>(shared);
        part = {first + start, min(launch.segment_length, length - start), masks + warp_id() * rows};
        staging = reinterpret_cast<char *>(masks + warps * rows);
    }

    /* Publishes what the masks keep. From here on later tiles may overwrite this one's keys. */
    __device__ __forceinline__ void count()
    {
        __shared__ uint32_t counts[warps];
        __syncwarp();
        uint32_t own = 0;
#pragma unroll 1
        for (unsigned row = lane_id(); row * warp_size < part.length; row += warp_size)
            own += __popc(part.masks[row]);
        kept_in_segment = warp_sum(own);
        if (lane_id() == 0)
            counts[warp_id()] = kept_in_segment;
        __syncthreads();
        const uint32_t other = lane_id() < warps ? counts[lane_id()] : 0;
        kept = warp_sum(other);
        kept_before_segment = warp_sum(lane_id() < warp_id() ? other : 0);
        if (threadIdx.x == 0 && states)
            post<uint64_t>(states + blockIdx.x, SW_TILE_COUNTED | kept);
    }

    /* Sets `kept_before`. Every earlier tile has then passed count(). */
    __device__ __forceinline__ void place()
    {
        __shared__ uint64_t found;
        if (warp_id() == 0) {
            const uint64_t sum = look_back(states);
            if (lane_id() == 0) {
                found = sum;
                if (first + length == step->count)
                    step->outcome->kept = sum + kept;
                else
                    post<uint64_t>(states + blockIdx.x, SW_TILE_SUMMED | (sum + kept));
            }
        }
        __syncthreads();
        kept_before = found;
    }

    /* Where the segment's first kept item goes. */
    __device__ __forceinline__ uint64_t output() const
    {
        return kept_before + kept_before_segment;
    }
};

/* The kernel that lists the kept positions. */
template <class Selector>
static __device__ __forceinline__ void filter_indexes(const sw_step_ref &ref, const shape &launch)
{
    tile own(ref, launch);
    if (own.length == 0)
        return;
    Selector(own.step).mark(own.part);
    own.count();
    own.place();

    const sw_view *list = sw_views(own.step);
    const auto room =
        static_cast<uint32_t>(sw_filter_room(list->capacity, own.output(), own.kept_in_segment));
    auto write = [&](auto *entries, auto start) {
        visit_rows(own.part, [=](unsigned at, bool kept, unsigned rank) {
            if (kept && rank < room)
                entries[rank] = start + at;
        });
    };
    const uint64_t start = own.part.first + sw_index_base(list);
    if (list->item_size == sizeof(uint64_t))
        write(static_cast<uint64_t *>(list->data) + own.output(), start);
    else
        write(static_cast<uint32_t *>(list->data) + own.output(), static_cast<uint32_t>(start));
}

} // namespace sw_filtering

#endif
