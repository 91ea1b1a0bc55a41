/* How a filter lies in its step. This header is C, CUDA C++ and NVRTC source alike.
 *
 * A lane is a source with its destination, which gets the kept items or, under SW_RULE_REJECTED, the others.
 * Views: every lane's source, every lane's destination, then the selector's arrays. Values: the layout, then
 * the selector's. A destination may be the keys, and its own lane's source if no later lane reads that. */
#ifndef SW_CODELETS_FILTER_LAYOUT_H
#define SW_CODELETS_FILTER_LAYOUT_H

#include "codelets/core/step.h"

typedef enum sw_filter_form {
    SW_FILTER_ITEMS,
    SW_FILTER_INDEXES, /* no lanes; the first view gets the kept positions */
} sw_filter_form;

typedef struct sw_filter_layout {
    uint32_t form; /* an sw_filter_form */
    uint32_t lane_count;
    uint32_t selector_view;
    uint32_t selector_values; /* an offset into the step's values */
    uint32_t comparison;      /* an sw_comparison */
    uint32_t key_offset;      /* bytes into an item of the keys */
} sw_filter_layout;

typedef struct sw_filter_lane {
    char *dst;
    const char *src;
    uint64_t capacity;
    uint32_t item_size;
    bool rejects;
} sw_filter_lane;

/* A tile is the run of positions that a thread or a block of them takes at a time. Its state is 0 until it
 * has evaluated the selector, and then one of these with a count below it. */
#define SW_TILE_COUNTED (1ULL << 62) /* what it keeps itself */
#define SW_TILE_SUMMED (1ULL << 63)  /* what it and all earlier tiles keep */
#define SW_TILE_COUNT_BITS (SW_TILE_COUNTED - 1)

SW_INLINE const sw_filter_layout *sw_filter_layout_of(const sw_step *step)
{
    return (const sw_filter_layout *)sw_values(step);
}

SW_INLINE sw_filter_lane sw_filter_lane_of(const sw_step *step, uint32_t number)
{
    const sw_view *dst = &sw_views(step)[sw_filter_layout_of(step)->lane_count + number];
    const sw_filter_lane lane = {(char *)dst->data, (const char *)sw_views(step)[number].data, dst->capacity,
                                 dst->item_size, dst->rule == SW_RULE_REJECTED};
    return lane;
}

/* Whether there are no positions, or no arrays to filter. */
SW_INLINE bool sw_filter_is_idle(const sw_step *step)
{
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    return step->count == 0 || (layout->form == SW_FILTER_ITEMS && layout->lane_count == 0);
}

/* How many of `count` items fit a destination from position `first` on. */
SW_INLINE uint64_t sw_filter_room(uint64_t capacity, uint64_t first, uint64_t count)
{
    return first < capacity ? sw_min(count, capacity - first) : 0;
}

/* Bytes in the largest item that the filter itself writes. */
SW_INLINE uint32_t sw_filter_widest(const sw_step *step)
{
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    uint32_t widest = layout->form == SW_FILTER_INDEXES ? sw_views(step)->item_size : 1;
    for (uint32_t lane = 0; lane < layout->lane_count; lane++)
        widest = (uint32_t)sw_max(widest, sw_views(step)[lane].item_size);
    return widest;
}

#endif
