/* The kernel that filters or partitions one source whose items are single words of up to 16 bytes. A tile is
 * in shared memory before its count is published, so it works in place as it is. NVRTC compiles this too. */
#ifndef SW_CODELETS_FILTER_NARROW_CUH
#define SW_CODELETS_FILTER_NARROW_CUH

#include "codelets/filter/staging.cuh"

namespace sw_filtering
{

/* Moves a segment's kept items of 1 or 2 bytes to its front. Each lane takes 16 bytes at a time. */
template <class Item> static __device__ __forceinline__ void pack_vectors(const segment &part, Item *staged)
{
    constexpr unsigned per_vector = sizeof(uint4) / sizeof(Item);
    constexpr unsigned per_word = sizeof(uint32_t) / sizeof(Item);
    unsigned packed = 0;
    for (unsigned start = 0; start < part.length; start += sw_warp_size * per_vector) {
        const unsigned at = start + lane_id() * per_vector;
        const uint4 vector = *reinterpret_cast<const uint4 *>(staged + at);
        const uint32_t words[] = {vector.x, vector.y, vector.z, vector.w};
        const uint32_t bits =
            at < part.length ? part.masks[at / sw_warp_size] >> at % sw_warp_size & ((1U << per_vector) - 1)
                             : 0;
        unsigned through = __popc(bits);
#pragma unroll
        for (unsigned distance = 1; distance < sw_warp_size; distance *= 2) {
            const unsigned below = sw_shuffle_up(through, distance);
            through += lane_id() >= distance ? below : 0;
        }
        sw_sync_warp();
        Item *to = staged + packed + through - __popc(bits);
#pragma unroll
        for (unsigned i = 0; i < per_vector; i++)
            if (bits >> i & 1)
                *to++ = static_cast<Item>(words[i / per_word] >> (i % per_word * 8 * sizeof(Item)));
        packed += sw_shuffle(through, sw_warp_size - 1);
    }
}

/* The same for larger items, a row at a time. Rows beyond the length land behind what is kept. */
template <class Item> static __device__ __forceinline__ void pack_rows(const segment &part, Item *staged)
{
    constexpr unsigned batch = 4;
    unsigned packed = 0;
    for (unsigned row = 0; row * sw_warp_size < part.length; row += batch) {
        const uint4 vector = *reinterpret_cast<const uint4 *>(part.masks + row);
        const uint32_t masks[batch] = {vector.x, vector.y, vector.z, vector.w};
        Item held[batch];
#pragma unroll
        for (unsigned r = 0; r < batch; r++)
            held[r] = staged[(row + r) * sw_warp_size + lane_id()];
        sw_sync_warp();
#pragma unroll
        for (unsigned r = 0; r < batch; r++) {
            if (masks[r] >> lane_id() & 1)
                staged[packed + rank_in(masks[r])] = held[r];
            packed += __popc(masks[r]);
        }
    }
}

template <class Item>
static __device__ __forceinline__ void write_partition(const tile &own, const sw_filter_lane &keeping,
                                                       const sw_filter_lane &rejecting, const Item *staged)
{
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
    stage(staged, reinterpret_cast<const Item *>(launch.keeping.src) + own.part.first, own.part.length);
    prefetch(own.part, launch.keeping.src, sizeof(Item));
    Selector(ref, launch).mark_staged(own.part, staged);
    await_staging();
    own.count();

    if (launch.rejecting.rejects) {
        own.place();
        write_partition(own, launch.keeping, launch.rejecting, staged);
        return;
    }
    // Packing fills the time that the earlier tiles need to publish their counts.
    if constexpr (sizeof(Item) < sizeof(uint32_t))
        pack_vectors(own.part, staged);
    else
        pack_rows(own.part, staged);
    own.place();
    const sw_filter_lane &lane = launch.keeping;
    Item *dst = reinterpret_cast<Item *>(lane.dst) + own.output();
    const auto room = static_cast<uint32_t>(sw_filter_room(lane.capacity, own.output(), own.kept_in_segment));
    if constexpr (sizeof(Item) < sizeof(uint32_t))
        write_bytes(reinterpret_cast<char *>(dst), reinterpret_cast<char *>(staged), room * sizeof(Item));
    else
        write_items(dst, staged, room);
}

} // namespace sw_filtering

#endif
