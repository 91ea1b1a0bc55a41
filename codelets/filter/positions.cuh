/* The kernels that hand the kept positions on, instead of moving items. NVRTC compiles this too. */
#ifndef SW_CODELETS_FILTER_POSITIONS_CUH
#define SW_CODELETS_FILTER_POSITIONS_CUH

#include "codelets/filter/tile.cuh"

namespace sw_filtering
{

template <class Selector>
static __device__ __forceinline__ void filter_indexes(const sw_step_ref &ref, const shape &launch)
{
    tile own(ref, launch);
    if (own.length == 0)
        return;
    Selector(ref, launch).mark(own.part);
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

template <class Selector, class Setter>
static __device__ __forceinline__ void call_setter(const sw_step_ref &ref, const shape &launch)
{
    tile own(ref, launch);
    if (own.length == 0)
        return;
    Selector(ref, launch).mark(own.part);
    own.count();
    const uint16_t *positions = own.list_positions();
    own.place();

    const Setter set(own.step, sw_filter_layout_of(own.step)->setter);
    const auto room =
        static_cast<uint32_t>(sw_filter_room(launch.keeping.capacity, own.kept_before, own.kept));
#pragma unroll 2
    for (unsigned rank = threadIdx.x; rank < room; rank += threads)
        set(own.first + positions[rank], own.kept_before + rank);
}

/* See SW_BY_STORED_MASK. */
template <class Selector>
static __device__ __forceinline__ void store_mask(const sw_step_ref &ref, const shape &launch)
{
    tile own(ref, launch);
    if (own.length == 0)
        return;
    own.part.masks = static_cast<uint32_t *>(own.step->scratch) + own.part.first / sw_warp_size;
    Selector(ref, launch).mark(own.part);
}

} // namespace sw_filtering

#endif
