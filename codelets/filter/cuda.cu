#include "codelets/core/launch.cuh"
#include "codelets/filter/filter.h"
#include "codelets/filter/general.cuh"
#include "codelets/filter/keys.h"
#include "codelets/filter/narrow.cuh"

using namespace sw_filtering;

namespace
{

constexpr uint32_t longest_general_tile = 4096;
constexpr uint32_t index_tile = 16384;

/* The Selector for flags and comparisons. */
struct by_keys {
    const sw_step *step;

    __device__ __forceinline__ explicit by_keys(const sw_step *of) : step(of)
    {
    }

    template <class Key> static __device__ __forceinline__ bool keeps(Key key, const sw_key_test &test)
    {
        if constexpr (sizeof(Key) >= sizeof(float))
            key ^= -(key >> (8 * sizeof(Key) - 1)) & static_cast<Key>(test.fold);
        return (static_cast<Key>(key - static_cast<Key>(test.low)) <= static_cast<Key>(test.span)) !=
               test.outside;
    }

    /* For a whole number of rows of aligned bytes. Each lane tests 16, four to an instruction. */
    static __device__ __forceinline__ void mark_bytes(const segment &part, const void *keys,
                                                      const sw_key_test &test)
    {
        const uint32_t low = static_cast<uint32_t>(test.low) * 0x01010101;
        const uint32_t span = static_cast<uint32_t>(test.span) * 0x01010101;
        auto nibble = [=](uint32_t word) { return __vsetleu4(__vsub4(word, low), span) * 0x10204080 >> 28; };
#pragma unroll 2
        for (unsigned v = lane_id(); v < part.length / sizeof(uint4); v += warp_size) {
            const uint4 vector = static_cast<const uint4 *>(keys)[v];
            const uint32_t bits =
                nibble(vector.x) | nibble(vector.y) << 4 | nibble(vector.z) << 8 | nibble(vector.w) << 12;
            reinterpret_cast<uint16_t *>(part.masks)[v] = static_cast<uint16_t>(test.outside ? ~bits : bits);
        }
    }

    template <class Key>
    static __device__ __forceinline__ void mark_keys(const segment &part, const char *first, uint32_t stride,
                                                     const sw_key_test &test)
    {
        if (sizeof(Key) == 1 && stride == 1 && part.length % warp_size == 0 &&
            reinterpret_cast<uintptr_t>(first) % sizeof(uint4) == 0) {
            mark_bytes(part, first, test);
            return;
        }
        mark_rows(part, [=](unsigned at) {
            return keeps(*reinterpret_cast<const Key *>(first + uint64_t{at} * stride), test);
        });
    }

    __device__ __forceinline__ void mark(const segment &part) const
    {
        const sw_keys keys = sw_keys_of(step);
        const char *first = keys.first + part.first * keys.stride;
        __builtin_assume(__isGlobal(first));
        if (keys.size == 1)
            mark_keys<uint8_t>(part, first, keys.stride, keys.test);
        else if (keys.size == 2)
            mark_keys<uint16_t>(part, first, keys.stride, keys.test);
        else if (keys.size == 4)
            mark_keys<uint32_t>(part, first, keys.stride, keys.test);
        else
            mark_keys<uint64_t>(part, first, keys.stride, keys.test);
    }

    template <class Item>
    __device__ __forceinline__ void mark_staged(const segment &part, const Item *items) const
    {
        if constexpr (sizeof(Item) <= sizeof(uint64_t)) {
            const sw_keys keys = sw_keys_of(step);
            if (keys.first == sw_views(step)->data && keys.size == sizeof(Item)) {
                await_staging();
                mark_keys<Item>(part, reinterpret_cast<const char *>(items), sizeof(Item), keys.test);
                return;
            }
        }
        mark(part);
    }
};

template <class Item>
__global__ void __launch_bounds__(threads, blocks_per_multiprocessor)
    narrow_by_keys(SW_STEP_PARAMETER ref, const shape launch)
{
    filter_narrow<by_keys, Item>(ref, launch);
}

__global__ void __launch_bounds__(threads, 5) general_by_keys(SW_STEP_PARAMETER ref, const shape launch)
{
    filter_general<by_keys>(ref, launch);
}

__global__ void __launch_bounds__(threads, blocks_per_multiprocessor)
    indexes_by_keys(SW_STEP_PARAMETER ref, const shape launch)
{
    filter_indexes<by_keys>(ref, launch);
}

uint32_t general_tile_length(const sw_step *step)
{
    const uint32_t length = sw_max(1, sw_min(tile_bytes / sw_filter_widest(step), longest_general_tile));
    return length < warp_size ? length : length / warp_size * warp_size;
}

bool is_narrow(const sw_step *step)
{
    const sw_filter_lane first = sw_filter_lane_of(step, 0);
    const uint32_t lanes = sw_filter_layout_of(step)->lane_count;
    const sw_filter_lane last = sw_filter_lane_of(step, lanes - 1);
    const uintptr_t bits = reinterpret_cast<uintptr_t>(first.src) | reinterpret_cast<uintptr_t>(first.dst) |
                           reinterpret_cast<uintptr_t>(last.dst);
    return (lanes == 1 || first.rejects != last.rejects) && sizeof(uint4) % first.item_size == 0 &&
           bits % first.item_size == 0;
}

bool works_in_place(const sw_step *step)
{
    for (uint32_t lane = 0; lane < sw_filter_layout_of(step)->lane_count; lane++)
        if (sw_filter_lane_of(step, lane).dst == sw_filter_lane_of(step, lane).src)
            return true;
    return false;
}

size_t state_bytes(uint64_t tiles)
{
    return tiles > 1 ? tiles * (sizeof(uint64_t) + sizeof(uint32_t)) : 0;
}

void launch_tiles(const sw_step *step, sw_launch *launch, void (*kernel)(sw_step_ref, shape),
                  uint32_t tile_length, size_t staging_bytes)
{
    const uint64_t tiles = sw_divide_up(step->count, tile_length);
    shape tiling = {tile_length, static_cast<uint32_t>(sw_align_up(sw_divide_up(tile_length, warps), 128))};
    if (tiles > 1) {
        tiling.states = static_cast<uint64_t *>(step->scratch);
        tiling.passes = reinterpret_cast<uint32_t *>(tiling.states + tiles);
        cudaMemsetAsync(step->scratch, 0, state_bytes(tiles), launch->stream);
    }
    sw_launch_kernel(launch, kernel, tiles, threads, warps * tiling.segment_length / 8 + staging_bytes,
                     tiling);
}

} // namespace

size_t sw_filter_cuda_scratch(const sw_step *step)
{
    // Whether the narrow kernel suits depends on addresses that are not known yet. Its tiles are no shorter.
    const bool lists = sw_filter_layout_of(step)->form == SW_FILTER_INDEXES;
    return state_bytes(sw_divide_up(step->count, lists ? index_tile : general_tile_length(step)));
}

void sw_filter_cuda(const sw_step *step, sw_launch *launch)
{
    if (sw_filter_is_idle(step))
        return;
    if (sw_filter_layout_of(step)->form == SW_FILTER_INDEXES) {
        launch_tiles(step, launch, indexes_by_keys, index_tile, 0);
    } else if (is_narrow(step)) {
        sw_with_word(sw_views(step)->item_size, [&](auto item) {
            launch_tiles(step, launch, narrow_by_keys<decltype(item)>, tile_bytes / sizeof item, tile_bytes);
        });
    } else {
        const uint32_t length = general_tile_length(step);
        launch_tiles(step, launch, general_by_keys, length,
                     sw_align_up(2 * length, sizeof(uint4)) + (works_in_place(step) ? tile_bytes : 0));
    }
}
