/* How a filter lies in its step. This header is C, CUDA C++ and NVRTC source alike.
 *
 * A lane is a source with its destination, which gets the kept items or, under SW_RULE_REJECTED, the others.
 * Views: every lane's source, every lane's destination, then the selector's arrays, one of which may give the
 * count. Values: the layout, then the selector's. A destination may be the keys, and its own lane's source if
 * no later lane reads that. A list of indexes or a setter's arguments take the place of the lanes. */
#ifndef SW_CODELETS_FILTER_LAYOUT_H
#define SW_CODELETS_FILTER_LAYOUT_H

#include "codelets/base/step.h"
#include "codelets/shared/kernel/call.h"

typedef enum sw_filter_form {
    SW_FILTER_GENERAL,
    SW_FILTER_NARROW, /* the lanes have one source, whose items are aligned words of up to 16 bytes */
    SW_FILTER_INDEXES,
    SW_FILTER_SETTER,
} sw_filter_form;

typedef enum sw_filter_selector {
    SW_BY_KEYS,
    SW_BY_PREDICATE,
    /* The predicate reads a destination, at positions that nobody knows. So it is first evaluated
     * everywhere, into a mask at the start of the scratch memory. */
    SW_BY_STORED_MASK,
} sw_filter_selector;

/* How a kept key relates to the scalar. Below and above together also keep a NaN. */
typedef enum sw_key_relation {
    SW_KEY_BELOW = 1,
    SW_KEY_EQUAL = 2,
    SW_KEY_ABOVE = 4,
} sw_key_relation;

typedef struct sw_filter_layout {
    uint8_t form;      /* an sw_filter_form */
    uint8_t selector;  /* an sw_filter_selector */
    uint8_t relations; /* sw_key_relation bits */
    bool real_keys;
    uint32_t lane_count;
    uint32_t key_offset; /* bytes into an item of the keys */
    uint8_t padding[4];
    sw_call selection; /* the predicate, or with no kernel, the keys and the scalar */
    sw_call setter;
    struct sw_program *program; /* with a user's kernel, if it may run on a GPU */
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
    return step->count == 0 || (layout->form == SW_FILTER_GENERAL && layout->lane_count == 0);
}

/* How many of `count` items fit a destination from position `first` on. */
SW_INLINE uint64_t sw_filter_room(uint64_t capacity, uint64_t first, uint64_t count)
{
    return first < capacity ? sw_min(count, capacity - first) : 0;
}

/* How many kept positions fit in every output of a setter. */
SW_INLINE uint64_t sw_filter_setter_capacity(const sw_step *step)
{
    uint64_t capacity = ~0ULL;
    for (uint32_t v = 0; v < step->view_count; v++)
        if (sw_views(step)[v].rule == SW_RULE_KEPT)
            capacity = sw_min(capacity, sw_views(step)[v].capacity);
    return capacity;
}

SW_INLINE uint64_t sw_filter_stored_mask_bytes(const sw_step *step)
{
    return sw_filter_layout_of(step)->selector == SW_BY_STORED_MASK ? sw_align_up(step->count, 2048) / 8 : 0;
}

/* A tile length of at most `most`, such that no tile starts within a mask word of `bits` and leaves it. */
SW_INLINE uint32_t sw_filter_tile_length(uint64_t most, uint32_t bits)
{
    while (bits > 1 && bits > most)
        bits /= 2;
    return (uint32_t)sw_max(1, most / bits * bits);
}

/* Bytes in the largest item or position that the filter itself moves. */
SW_INLINE uint32_t sw_filter_widest(const sw_step *step)
{
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    if (layout->form == SW_FILTER_SETTER)
        return sizeof(int64_t);
    uint32_t widest = layout->form == SW_FILTER_INDEXES ? sw_views(step)->item_size : 1;
    for (uint32_t lane = 0; lane < layout->lane_count; lane++)
        widest = (uint32_t)sw_max(widest, sw_views(step)[lane].item_size);
    return widest;
}

#endif
