/* Positions are taken a block at a time. A scan of the block's indexes picks its loop: a plain copy for a
 * run, an unchecked loop for valid indexes, or a checked one for pairs and faults. */
#include "codelets/core/stream.h"
#include "codelets/indexed/indexed.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    LINE = 64,
    BLOCK = 512,
    STAGING_BYTES = 16384,
    /* Positions between a prefetch and its use, and the most lines of an item that it asks for. */
    PREFETCH_AHEAD = 32,
    PREFETCH_LINES = 4,
    /* Indexes that spread over more bytes than this will miss the caches. */
    FAR_BYTES = 1 << 20
};

/* Calls `function(constant size, ...)` so that memcpy becomes a few moves for the usual item sizes. */
#define WITH_ITEM_SIZE(size, function, ...)                                                                  \
    switch (size) {                                                                                          \
    case 1:                                                                                                  \
        function(1, __VA_ARGS__);                                                                            \
        break;                                                                                               \
    case 2:                                                                                                  \
        function(2, __VA_ARGS__);                                                                            \
        break;                                                                                               \
    case 4:                                                                                                  \
        function(4, __VA_ARGS__);                                                                            \
        break;                                                                                               \
    case 8:                                                                                                  \
        function(8, __VA_ARGS__);                                                                            \
        break;                                                                                               \
    case 12:                                                                                                 \
        function(12, __VA_ARGS__);                                                                           \
        break;                                                                                               \
    case 16:                                                                                                 \
        function(16, __VA_ARGS__);                                                                           \
        break;                                                                                               \
    case 24:                                                                                                 \
        function(24, __VA_ARGS__);                                                                           \
        break;                                                                                               \
    case 32:                                                                                                 \
        function(32, __VA_ARGS__);                                                                           \
        break;                                                                                               \
    default:                                                                                                 \
        function(size, __VA_ARGS__);                                                                         \
    }

/* A block of positions whose consecutive items start at `dense`. */
typedef struct block {
    size_t begin;
    size_t end;
    char *dense;
} block;

ALWAYS_INLINE void prefetch_item(size_t size, const char *item)
{
    __builtin_prefetch(item, 0, 2);
    if (size & (size - 1) || size > LINE) {
        const size_t reach = sw_min(size, (size_t)PREFETCH_LINES * LINE);
        for (size_t at = LINE; at < reach; at += LINE)
            __builtin_prefetch(item + at, 0, 2);
        __builtin_prefetch(item + reach - 1, 0, 2);
    }
}

ALWAYS_INLINE void move_item(size_t size, bool gathers, char *dense, char *listed)
{
    memcpy(gathers ? dense : listed, gathers ? listed : dense, size);
}

ALWAYS_INLINE void valid_loop(size_t size, bool gathers, bool wide, const sw_mover *mover, block part,
                              bool far)
{
    const void *entries = mover->list.entries;
    // The base is folded into the address, which only valid indexes are added to.
    const uintptr_t origin =
        (uintptr_t)sw_views(mover->step)[sw_first_target(mover->direction)].data - mover->list.base * size;
    const size_t advance = gathers || mover->direction == SW_SCATTERING ? size : 0;
    const size_t count = mover->step->count;
    const size_t prefetching_end =
        far && count > PREFETCH_AHEAD ? sw_min(part.end, count - PREFETCH_AHEAD) : 0;
    char *dense = part.dense;
    size_t at = part.begin;
    for (; at < prefetching_end; at++, dense += advance) {
        prefetch_item(size, (char *)(origin + sw_index_load(entries, wide, 0, at + PREFETCH_AHEAD) * size));
        move_item(size, gathers, dense, (char *)(origin + sw_index_load(entries, wide, 0, at) * size));
    }
#pragma GCC unroll 4
    for (; at < part.end; at++, dense += advance)
        move_item(size, gathers, dense, (char *)(origin + sw_index_load(entries, wide, 0, at) * size));
}

ALWAYS_INLINE void move_valid_sized(size_t size, const sw_mover *mover, block part, bool far)
{
    if (mover->direction == SW_GATHERING)
        mover->list.wide ? valid_loop(size, true, true, mover, part, far)
                         : valid_loop(size, true, false, mover, part, far);
    else
        mover->list.wide ? valid_loop(size, false, true, mover, part, far)
                         : valid_loop(size, false, false, mover, part, far);
}

static void move_valid(const sw_mover *mover, block part,
                       bool far){WITH_ITEM_SIZE(mover->item_size, move_valid_sized, mover, part, far)}

ALWAYS_INLINE void move_resolved_sized(size_t size, const sw_mover *mover, block part, char *const *listed)
{
    const bool gathers = mover->direction == SW_GATHERING;
    const size_t advance = mover->direction == SW_FILLING ? 0 : size;
    const size_t count = part.end - part.begin;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count && listed[i + PREFETCH_AHEAD])
            prefetch_item(size, listed[i + PREFETCH_AHEAD]);
        if (listed[i])
            move_item(size, gathers, part.dense + i * advance, listed[i]);
    }
}

/* `listed` has each position's item, or NULL to leave it out. */
static void move_resolved(const sw_mover *mover, block part, char *const *listed)
{
    WITH_ITEM_SIZE(mover->item_size, move_resolved_sized, mover, part, listed)
}

static void move_checked(const sw_mover *mover, block part)
{
    const sw_step *step = mover->step;
    const uint32_t first = sw_first_target(mover->direction);
    char *listed[BLOCK];
    bool reported = false;
    for (size_t at = part.begin; at < part.end; at++) {
        const sw_target target = sw_target_at(&mover->list, at);
        const bool exists = sw_target_exists(step, first, target);
        listed[at - part.begin] =
            exists ? (char *)sw_views(step)[first + target.array].data + target.index * mover->item_size
                   : NULL;
        if (exists || reported)
            continue;
        reported = true;
        if (target.array < step->view_count - first)
            sw_report_index(step, at, target.index, first + (uint32_t)target.array);
        else
            sw_report_index(step, at, target.array, SW_FAULT_NO_ARRAY);
    }
    move_resolved(mover, part, listed);
}

static char *dense_at(const sw_mover *mover, size_t position)
{
    return mover->dense + (mover->direction == SW_FILLING ? 0 : position * mover->item_size);
}

/* Consecutive positions whose indexes are consecutive too. */
typedef struct run {
    size_t position;
    size_t length;
    uint64_t index;
} run;

static void flush_run(const sw_mover *mover, run *pending)
{
    if (pending->length == 0)
        return;
    char *dense = dense_at(mover, pending->position);
    char *listed = (char *)sw_views(mover->step)[sw_first_target(mover->direction)].data +
                   pending->index * mover->item_size;
    const bool gathers = mover->direction == SW_GATHERING;
    if (mover->streams)
        sw_stream_copy(gathers ? dense : listed, gathers ? listed : dense,
                       pending->length * mover->item_size);
    else
        move_item(pending->length * mover->item_size, gathers, dense, listed);
    pending->length = 0;
}

/* A large gather collects each block in the cache, and streams it out from there. */
static size_t staged_block(const sw_mover *mover)
{
    const size_t items = sw_min(BLOCK, STAGING_BYTES / mover->item_size);
    const size_t whole_lines = 16;
    return mover->streams && mover->direction == SW_GATHERING ? items / whole_lines * whole_lines : 0;
}

void sw_mover_chunk(void *context, size_t begin, size_t end)
{
    const sw_mover *mover = context;
    const sw_view *views = sw_views(mover->step);
    const uint64_t limit =
        mover->list.paired ? 0 : sw_index_limit(views, views[sw_first_target(mover->direction)].length);
    const size_t staged = staged_block(mover);
    _Alignas(LINE) char staging[STAGING_BYTES];
    run pending = {0};
    for (size_t at = begin, stop; at < end; at = stop) {
        stop = sw_min(end, at + (staged ? staged : BLOCK));
        sw_index_span span = {0};
        if (!mover->list.paired)
            span = sw_index_span_of(&mover->list, at, stop);
        const bool valid = span.greatest < limit;
        const bool is_run = valid && span.ascends && span.greatest - span.least == stop - at - 1 &&
                            mover->direction != SW_FILLING;
        if (!is_run || pending.index + pending.length != span.least)
            flush_run(mover, &pending);
        if (is_run) {
            if (pending.length == 0)
                pending = (run){.position = at, .index = span.least};
            pending.length += stop - at;
            continue;
        }
        const block part = {at, stop, staged ? staging : dense_at(mover, at)};
        if (valid)
            move_valid(mover, part, (span.greatest - span.least) * mover->item_size > FAR_BYTES);
        else
            move_checked(mover, part);
        if (staged)
            sw_stream_copy(dense_at(mover, at), staging, (stop - at) * mover->item_size);
    }
    flush_run(mover, &pending);
    if (mover->streams)
        sw_stream_fence();
}

void sw_mover_owned(const sw_mover *mover, size_t begin, size_t end, uint64_t low, uint64_t high)
{
    char *items = sw_views(mover->step)[sw_first_target(mover->direction)].data;
    char *listed[BLOCK] = {0};
    for (size_t at = begin; at < end; at += BLOCK) {
        const block part = {at, sw_min(end, at + BLOCK), dense_at(mover, at)};
        for (size_t i = part.begin; i < part.end; i++) {
            const uint64_t index = sw_target_at(&mover->list, i).index;
            listed[i - at] = index - low < high - low ? items + index * mover->item_size : NULL;
        }
        move_resolved(mover, part, listed);
    }
}

sw_mover sw_mover_of(const sw_step *step, const sw_team *team, sw_direction direction)
{
    const size_t item_size = sw_moved_item_size(step);
    // Streaming stores are not ordered with later ones, which a repeated index would need.
    const bool may_stream = direction == SW_GATHERING || (sw_views(step)->facts & SW_FACT_UNIQUE);
    return (sw_mover){.step = step,
                      .direction = direction,
                      .list = sw_index_list_of(step),
                      .dense = direction == SW_FILLING ? (char *)sw_values(step)
                                                       : sw_view_start(&sw_views(step)[1]),
                      .item_size = item_size,
                      .streams = may_stream && sw_stream_pays(team, step->count * item_size)};
}

void sw_mover_run(sw_mover *mover, sw_team *team)
{
    const size_t count = mover->step->count;
    const size_t bytes = 2 * mover->item_size + sw_views(mover->step)->item_size;
    sw_team_for(team, count, sw_team_grain(team, count, bytes), sw_mover_chunk, mover);
}

double sw_indexed_work(const sw_step *step, sw_side side)
{
    const double scattered = sw_views(step)->facts & SW_FACT_ASCENDING ? 0 : side == SW_SIDE_CPU ? 24 : 16;
    return (double)step->count * (2.0 * sw_moved_item_size(step) + sw_views(step)->item_size + scattered);
}
