/* The kernel that filters or partitions one source whose items are single words of up to 16 bytes. A tile is
 * in shared memory before its count is published, so it works in place as it is. NVRTC compiles this too.
 *
 * Here a Selector also has mark_staged(segment, items), which may read that copy of the source instead of
 * its own arrays, once it has called await_staging(). */
#ifndef SW_CODELETS_FILTER_NARROW_CUH
#define SW_CODELETS_FILTER_NARROW_CUH

#include "codelets/filter/tile.cuh"

namespace sw_filtering
{

/* Starts a warp's copy of its items into shared memory. */
template <class Item>
static __device__ __forceinline__ void stage(Item *staged, const Item *items, uint32_t length)
{
    constexpr unsigned per_vector = sizeof(uint4) / sizeof(Item);
    const unsigned vectors =
        reinterpret_cast<uintptr_t>(items) % sizeof(uint4) == 0 ? length / per_vector : 0;
#pragma unroll 4
    for (unsigned v = lane_id(); v < vectors; v += warp_size) {
        uint4 *to = reinterpret_cast<uint4 *>(staged) + v;
        const uint4 *from = reinterpret_cast<const uint4 *>(items) + v;
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                     :
                     : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "l"(from));
#else
        *to = *from;
#endif
    }
    constexpr unsigned batch = sizeof(Item) < sizeof(uint4) ? 8 : 1;
#pragma unroll 1
    for (unsigned at = vectors * per_vector + lane_id(); at < length; at += batch * warp_size) {
        Item held[batch];
#pragma unroll
        for (unsigned r = 0; r < batch; r++)
            held[r] = items[min(at + r * warp_size, length - 1)];
#pragma unroll
        for (unsigned r = 0; r < batch; r++)
            if (at + r * warp_size < length)
                staged[at + r * warp_size] = held[r];
    }
}

static __device__ __forceinline__ void await_staging()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncwarp();
}

/* Moves a segment's kept items of 1 or 2 bytes to its front. Each lane takes 16 bytes at a time. */
template <class Item> static __device__ __forceinline__ void pack_staged(const segment &part, Item *staged)
{
    constexpr unsigned per_vector = sizeof(uint4) / sizeof(Item);
    constexpr unsigned per_word = sizeof(uint32_t) / sizeof(Item);
    unsigned packed = 0;
    for (unsigned start = 0; start < part.length; start += warp_size * per_vector) {
        const unsigned at = start + lane_id() * per_vector;
        const uint4 vector = *reinterpret_cast<const uint4 *>(staged + at);
        const uint32_t words[] = {vector.x, vector.y, vector.z, vector.w};
        const uint32_t bits =
            at < part.length ? part.masks[at / warp_size] >> at % warp_size & ((1U << per_vector) - 1) : 0;
        unsigned through = __popc(bits);
#pragma unroll
        for (unsigned distance = 1; distance < warp_size; distance *= 2) {
            const unsigned below = __shfl_up_sync(all_lanes, through, distance);
            through += lane_id() >= distance ? below : 0;
        }
        __syncwarp();
        Item *to = staged + packed + through - __popc(bits);
#pragma unroll
        for (unsigned i = 0; i < per_vector; i++)
            if (bits >> i & 1)
                *to++ = static_cast<Item>(words[i / per_word] >> (i % per_word * 8 * sizeof(Item)));
        packed += __shfl_sync(all_lanes, through, warp_size - 1);
    }
}

/* A warp's copy from aligned shared memory to any address, in whole words where it can. */
static __device__ __forceinline__ void write_bytes(char *dst, const char *staged, uint32_t bytes)
{
    const unsigned head = min(bytes, static_cast<unsigned>(-reinterpret_cast<uintptr_t>(dst) % 4));
    const unsigned words = (bytes - head) / 4;
    const auto *from = reinterpret_cast<const uint32_t *>(staged);
    auto *to = reinterpret_cast<uint32_t *>(dst + head);
#pragma unroll 4
    for (unsigned w = lane_id(); w < words; w += warp_size)
        to[w] = __funnelshift_r(from[w], from[w + (head != 0)], 8 * head);
    const unsigned at = lane_id() < head ? lane_id() : lane_id() + 4 * words;
    if (at < bytes)
        dst[at] = staged[at];
}

template <class Item>
static __device__ __forceinline__ void write_partition(const tile &own, const Item *staged)
{
    const bool swapped = sw_filter_lane_of(own.step, 0).rejects;
    const sw_filter_lane keeping = sw_filter_lane_of(own.step, swapped);
    const sw_filter_lane rejecting = sw_filter_lane_of(own.step, !swapped);
    const uint64_t rejected_before = own.part.first - own.output();
    Item *kept_items = reinterpret_cast<Item *>(keeping.dst) + own.output();
    Item *rest = reinterpret_cast<Item *>(rejecting.dst) + rejected_before;
    const auto kept_room = static_cast<uint32_t>(sw_filter_room(keeping.capacity, own.output(), tile_bytes));
    const auto rest_room =
        static_cast<uint32_t>(sw_filter_room(rejecting.capacity, rejected_before, tile_bytes));
    visit_rows(own.part, [=](unsigned at, bool kept, unsigned rank) {
        const unsigned place = kept ? rank : at - rank;
        if (place < (kept ? kept_room : rest_room))
            (kept ? kept_items : rest)[place] = staged[at];
    });
}

template <class Selector, class Item>
static __device__ __forceinline__ void filter_narrow(const sw_step_ref &ref, const shape &launch)
{
    tile own(ref, launch);
    if (own.length == 0)
        return;
    Item *staged = reinterpret_cast<Item *>(own.staging) + warp_id() * launch.segment_length;
    stage(staged, static_cast<const Item *>(sw_views(own.step)->data) + own.part.first, own.part.length);
    Selector(own.step).mark_staged(own.part, staged);
    await_staging();
    own.count();

    if (sw_filter_layout_of(own.step)->lane_count == 2) {
        own.place();
        write_partition(own, staged);
        return;
    }
    if constexpr (sizeof(Item) < sizeof(uint32_t))
        pack_staged(own.part, staged);
    own.place();
    const sw_filter_lane lane = sw_filter_lane_of(own.step, 0);
    Item *dst = reinterpret_cast<Item *>(lane.dst) + own.output();
    const auto room = static_cast<uint32_t>(sw_filter_room(lane.capacity, own.output(), own.kept_in_segment));
    if constexpr (sizeof(Item) < sizeof(uint32_t)) {
        write_bytes(reinterpret_cast<char *>(dst), reinterpret_cast<char *>(staged), room * sizeof(Item));
    } else {
        visit_rows(own.part, [=](unsigned at, bool kept, unsigned rank) {
            if (kept && rank < room)
                dst[rank] = staged[at];
        });
    }
}

} // namespace sw_filtering

#endif
