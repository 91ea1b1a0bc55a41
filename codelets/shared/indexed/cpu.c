/* Positions are taken a block at a time. A block whose indexes are consecutive becomes a plain copy, and one
 * whose indexes lie far apart prefetches its items. Every index is checked as it is used. */
#include "codelets/base/races.h"
#include "codelets/shared/indexed/indexed.h"
#include "codelets/shared/indexed/item.h"

enum {
    BLOCK = 512,
    UNROLL = 8,
    STAGING_BYTES = 16384,
    /* Positions between a prefetch and its use. */
    AHEAD = 96,
    /* Indexes that spread over more bytes than this will miss the caches. */
    FAR_BYTES = 1 << 20,
    /* From this size on, an item has a whole cache line wherever it starts. */
    STREAMED_ITEM = 2 * SW_LINE
};

/* A block of positions whose consecutive items start at `dense`. */
typedef struct block {
    size_t begin;
    size_t end;
    char *dense;
    bool far;
} block;

static const sw_view *first_array(const sw_mover *mover)
{
    return &sw_views(mover->step)[sw_first_target(mover->direction)];
}

static char *dense_at(const sw_mover *mover, size_t position)
{
    return mover->dense + (mover->direction == SW_FILLING ? 0 : position * mover->item_size);
}

static __attribute__((cold)) void report_fault(const sw_mover *mover, size_t position)
{
    const sw_step *step = mover->step;
    const uint32_t first = sw_first_target(mover->direction);
    const sw_target target = sw_target_at(&mover->list, position);
    if (target.array < step->view_count - first)
        sw_report_index(step, position, target.index, first + (uint32_t)target.array);
    else
        sw_report_index(step, position, target.array, SW_FAULT_NO_ARRAY);
}

// The analyzer cannot see that a block is never empty, and that its entries in `listed` are all set.
// NOLINTBEGIN(clang-analyzer-core.uninitialized.Branch, clang-analyzer-core.CallAndMessage)

/* What the loops over a plain list keep in registers: to the compiler, any store might change the mover. */
typedef struct plain_loop {
    sw_item_way way;
    bool gathers;
    bool wide;
    uint32_t base;
    size_t size;
    size_t advance;
    const void *entries;
    char *items;
    uint64_t limit;
} plain_loop;

SW_ALWAYS_INLINE bool move_position(const plain_loop *loop, size_t at, char *dense)
{
    const uint64_t index = sw_index_load(loop->entries, loop->wide, loop->base, at);
    if (__builtin_expect(index >= loop->limit, 0))
        return false;
    char *listed = loop->items + index * loop->size;
    sw_item_move(loop->way, loop->size, loop->gathers ? dense : listed, loop->gathers ? listed : dense);
    return true;
}

/* Returns the first position whose index is out of range, or the block's end. */
SW_ALWAYS_INLINE size_t move_plain_as(sw_item_way way, bool gathers, bool wide, const sw_mover *mover,
                                      const block *part)
{
    const size_t size = sw_way_size(way, mover->item_size);
    const plain_loop loop = {way,
                             gathers,
                             wide,
                             mover->list.base,
                             size,
                             gathers || mover->direction == SW_SCATTERING ? size : 0,
                             mover->list.entries,
                             first_array(mover)->data,
                             mover->limit};
    const size_t end = part->end;
    const size_t count = mover->step->count;
    const size_t prefetching_end = part->far && count > AHEAD ? sw_min(end, count - AHEAD) : 0;
    char *dense = part->dense;
    size_t at = part->begin;
    for (; at < prefetching_end; at++, dense += loop.advance) {
        sw_item_prefetch(way, size,
                         (uintptr_t)loop.items +
                             sw_index_load(loop.entries, wide, loop.base, at + AHEAD) * size);
        if (!move_position(&loop, at, dense))
            return at;
    }
    // Short items in the cache are bound by instructions, and the usual base of 0 spares one in five.
    for (; way <= SW_WAY_PAIRED_16 && loop.base == 0 && at + UNROLL <= end;
         at += UNROLL, dense += UNROLL * loop.advance) {
#pragma GCC unroll UNROLL
        for (size_t i = 0; i < UNROLL; i++)
            if (!move_position(&loop, at + i, dense + i * loop.advance))
                return at + i;
    }
    while (at < end && move_position(&loop, at, dense)) {
        at++;
        dense += loop.advance;
    }
    return at;
}

/* `listed` has each position's item, or NULL to leave it out. A far block has AHEAD more, for prefetches. */
SW_ALWAYS_INLINE void move_resolved_as(sw_item_way way, const sw_mover *mover, const block *part,
                                       char *const *listed)
{
    const size_t size = sw_way_size(way, mover->item_size);
    const bool gathers = mover->direction == SW_GATHERING;
    const bool far = part->far;
    const size_t advance = mover->direction == SW_FILLING ? 0 : size;
    char *dense = part->dense;
    for (char *const *end = listed + (part->end - part->begin); listed < end; listed++, dense += advance) {
        if (far && listed[AHEAD])
            sw_item_prefetch(way, size, (uintptr_t)listed[AHEAD]);
        if (*listed)
            sw_item_move(way, size, gathers ? dense : *listed, gathers ? *listed : dense);
    }
}

typedef struct way_loops {
    size_t (*plain)(const sw_mover *mover, const block *part);
    void (*resolved)(const sw_mover *mover, const block *part, char *const *listed);
} way_loops;

#define DEFINE_LOOPS(name, piece)                                                                            \
    static size_t move_plain_##name(const sw_mover *mover, const block *part)                                \
    {                                                                                                        \
        if (mover->direction == SW_GATHERING)                                                                \
            return mover->list.wide ? move_plain_as(SW_WAY_##name, true, true, mover, part)                  \
                                    : move_plain_as(SW_WAY_##name, true, false, mover, part);                \
        return mover->list.wide ? move_plain_as(SW_WAY_##name, false, true, mover, part)                     \
                                : move_plain_as(SW_WAY_##name, false, false, mover, part);                   \
    }                                                                                                        \
    static void move_resolved_##name(const sw_mover *mover, const block *part, char *const *listed)          \
    {                                                                                                        \
        move_resolved_as(SW_WAY_##name, mover, part, listed);                                                \
    }
SW_EACH_ITEM_WAY(DEFINE_LOOPS)

static const way_loops *loops_for(const sw_mover *mover, const block *part)
{
#define LIST_LOOPS(name, piece) {move_plain_##name, move_resolved_##name},
    static const way_loops loops[] = {SW_EACH_ITEM_WAY(LIST_LOOPS)};
    const bool streams_items = part->far && mover->streams && mover->direction == SW_SCATTERING &&
                               (mover->item_size >= STREAMED_ITEM || mover->item_size == SW_LINE);
    return &loops[streams_items ? SW_WAY_STREAMED : sw_way_for(mover->item_size)];
}

static void move_plain(const sw_mover *mover, block part)
{
    const way_loops *loops = loops_for(mover, &part);
    for (bool reported = false;; reported = true) {
        const size_t stop = loops->plain(mover, &part);
        if (stop == part.end)
            return;
        if (!reported)
            report_fault(mover, stop);
        part.dense += dense_at(mover, stop + 1) - dense_at(mover, part.begin);
        part.begin = stop + 1;
    }
}

static bool lie_far_apart(uintptr_t one, uintptr_t other, uintptr_t third)
{
    return sw_max(sw_max(one, other), third) - sw_min(sw_min(one, other), third) > FAR_BYTES;
}

/* Notes whether the block is far, and gives its first item if the others follow that one. */
static char *survey_plain(const sw_mover *mover, block *part)
{
    const size_t last = part->end - 1;
    const uint64_t first_index = sw_target_at(&mover->list, part->begin).index;
    const uint64_t last_index = sw_target_at(&mover->list, last).index;
    part->far = lie_far_apart(first_index * mover->item_size, last_index * mover->item_size,
                              sw_target_at(&mover->list, (part->begin + last) / 2).index * mover->item_size);
    part->far |= mover->streams && mover->limit * mover->item_size > FAR_BYTES;
    const bool is_run = last_index - first_index == last - part->begin && first_index <= last_index &&
                        last_index < mover->limit && mover->direction != SW_FILLING &&
                        sw_index_span_of(&mover->list, part->begin, part->end).ascends;
    return is_run ? (char *)first_array(mover)->data + first_index * mover->item_size : NULL;
}

/* Returns whether the items follow each other. */
SW_ALWAYS_INLINE bool resolve_pairs(bool wide, const sw_mover *mover, size_t begin, size_t end, char **listed)
{
    const sw_index_list list = {mover->list.entries, mover->list.base, wide, true};
    const sw_view *arrays = first_array(mover);
    const uint64_t array_count = mover->step->view_count - sw_first_target(mover->direction);
    const uint64_t limit = mover->limit;
    const size_t size = mover->item_size;
    uintptr_t all_origins = UINTPTR_MAX;
    uintptr_t any_origin = 0;
    for (size_t at = begin; at < end; at++) {
        const sw_target target = sw_target_at(&list, at);
        const bool exists =
            target.array < array_count && target.index < sw_min(limit, arrays[target.array].length);
        char *item = exists ? (char *)arrays[target.array].data + target.index * size : NULL;
        listed[at - begin] = item;
        all_origins &= (uintptr_t)item - at * size;
        any_origin |= (uintptr_t)item - at * size;
    }
    return all_origins == any_origin;
}

static bool resolve(const sw_mover *mover, size_t begin, size_t end, char **listed)
{
    return mover->list.wide ? resolve_pairs(true, mover, begin, end, listed)
                            : resolve_pairs(false, mover, begin, end, listed);
}

/* Like survey_plain(). It also fills `listed`, and reports the first fault. */
static char *survey_pairs(const sw_mover *mover, block *part, char **listed)
{
    const size_t length = part->end - part->begin;
    if (resolve(mover, part->begin, part->end, listed) && *listed && mover->direction != SW_FILLING)
        return *listed;
    size_t valid = 0;
    while (valid < length && listed[valid])
        valid++;
    if (valid < length)
        report_fault(mover, part->begin + valid);
    part->far =
        part->end + AHEAD <= mover->step->count &&
        lie_far_apart((uintptr_t)*listed, (uintptr_t)listed[length / 2], (uintptr_t)listed[length - 1]);
    if (part->far)
        resolve(mover, part->end, part->end + AHEAD, listed + length);
    return NULL;
}

// NOLINTEND(clang-analyzer-core.uninitialized.Branch, clang-analyzer-core.CallAndMessage)

/* Consecutive positions whose items are consecutive too. */
typedef struct run {
    char *dense;
    char *listed;
    size_t bytes;
} run;

static void flush_run(const sw_mover *mover, run *pending)
{
    const bool gathers = mover->direction == SW_GATHERING;
    sw_item_move(mover->streams ? SW_WAY_STREAMED : SW_WAY_CALLED, pending->bytes,
                 gathers ? pending->dense : pending->listed, gathers ? pending->listed : pending->dense);
    pending->bytes = 0;
}

/* A large gather collects its items in the cache, and streams whole lines out from there. */
typedef struct stage {
    _Alignas(SW_LINE) char bytes[STAGING_BYTES + SW_LINE];
    char *dst;
    size_t held;
} stage;

static void drain(stage *staged, bool wholly)
{
    const size_t left = wholly ? 0 : sw_min(staged->held, (uintptr_t)(staged->dst + staged->held) % SW_LINE);
    const size_t bytes = staged->held - left;
    if (bytes == 0)
        return;
    sw_stream_copy(staged->dst, staged->bytes, bytes);
    memmove(staged->bytes, staged->bytes + bytes, left);
    staged->dst += bytes;
    staged->held = left;
}

static void move_block(const sw_mover *mover, const block *part, char *const *listed)
{
    if (mover->list.paired)
        loops_for(mover, part)->resolved(mover, part, listed);
    else
        move_plain(mover, *part);
}

static void gather_staged(const sw_mover *mover, const block *part, char *const *listed, stage *staged)
{
    const size_t items = STAGING_BYTES / mover->item_size;
    if (staged->held == 0)
        staged->dst = part->dense;
    for (size_t at = part->begin; at < part->end; at += items) {
        const block piece = {at, sw_min(at + items, part->end), staged->bytes + staged->held, part->far};
        move_block(mover, &piece, listed + (at - part->begin));
        staged->held += (piece.end - at) * mover->item_size;
        drain(staged, false);
    }
}

/* The list is read in bursts, between which the processor loses track of it. */
static void prefetch_entries(const sw_mover *mover, size_t begin, size_t end)
{
    const size_t entry_size = sw_views(mover->step)->item_size;
    for (size_t at = begin * entry_size; at < end * entry_size; at += SW_LINE)
        sw_line_prefetch((uintptr_t)mover->list.entries + at);
}

void sw_mover_chunk(void *context, size_t begin, size_t end)
{
    const sw_mover *mover = context;
    const bool stages =
        mover->streams && mover->direction == SW_GATHERING && mover->item_size <= STAGING_BYTES;
    char *listed[BLOCK + AHEAD];
    stage staged;
    staged.dst = mover->dense;
    staged.held = 0;
    run pending = {0};
    SW_SAME_WRITES_BEGIN(mover->direction == SW_FILLING);
    for (size_t at = begin; at < end; at += BLOCK) {
        block part = {.begin = at, .end = sw_min(end, at + BLOCK), .dense = dense_at(mover, at)};
        if (mover->streams)
            prefetch_entries(mover, at + 2 * (size_t)BLOCK, sw_min(end, at + 3 * (size_t)BLOCK));
        char *run_start =
            mover->list.paired ? survey_pairs(mover, &part, listed) : survey_plain(mover, &part);
        if (pending.bytes && run_start != pending.listed + pending.bytes)
            flush_run(mover, &pending);
        if (run_start) {
            drain(&staged, true);
            if (pending.bytes == 0)
                pending = (run){.dense = part.dense, .listed = run_start};
            pending.bytes += (part.end - at) * mover->item_size;
        } else if (stages) {
            gather_staged(mover, &part, listed, &staged);
        } else {
            move_block(mover, &part, listed);
        }
    }
    if (pending.bytes)
        flush_run(mover, &pending);
    if (mover->streams) {
        drain(&staged, true);
        sw_stream_fence();
    }
    SW_SAME_WRITES_END(mover->direction == SW_FILLING);
}

void sw_mover_owned(const sw_mover *mover, size_t begin, size_t end, uint64_t low, uint64_t high)
{
    char *items = first_array(mover)->data;
    char *listed[BLOCK + AHEAD];
    for (size_t at = begin; at < end; at += BLOCK) {
        const size_t stop = sw_min(end, at + BLOCK);
        const block part = {at, stop, dense_at(mover, at), stop + AHEAD <= mover->step->count};
        for (size_t i = at; i < stop + (part.far ? AHEAD : 0); i++) {
            const uint64_t index = sw_target_at(&mover->list, i).index;
            listed[i - at] = index - low < high - low ? items + index * mover->item_size : NULL;
        }
        loops_for(mover, &part)->resolved(mover, &part, listed);
    }
}

sw_mover sw_mover_of(const sw_step *step, const sw_team *team, sw_direction direction)
{
    const sw_view *views = sw_views(step);
    const sw_index_list list = sw_index_list_of(step);
    const size_t item_size = sw_moved_item_size(step);
    // Streaming stores are not ordered with later ones, which a repeated index would need.
    const bool may_stream = direction == SW_GATHERING || (views->facts & SW_FACT_UNIQUE);
    return (sw_mover){
        .step = step,
        .direction = direction,
        .list = list,
        .limit = sw_index_limit(views, list.paired ? UINT64_MAX : views[sw_first_target(direction)].length),
        .dense = direction == SW_FILLING ? (char *)sw_values(step) : sw_view_start(&views[1]),
        .item_size = item_size,
        .streams = may_stream && sw_stream_pays(team, step->count * item_size)};
}

void sw_mover_run(sw_mover *mover, sw_team *team)
{
    const size_t count = mover->step->count;
    const size_t bytes = 2 * mover->item_size + sw_views(mover->step)->item_size;
    sw_team_spread(team, count, sw_team_grain(team, count, bytes), sw_mover_chunk, mover);
}

double sw_indexed_work_for(const sw_step *step, sw_side side, size_t item_size)
{
    const double scattered = sw_views(step)->facts & SW_FACT_ASCENDING ? 0 : side == SW_SIDE_CPU ? 24 : 16;
    return (double)step->count * (2.0 * (double)item_size + sw_views(step)->item_size + scattered);
}

double sw_indexed_work(const sw_step *step, sw_side side)
{
    return sw_indexed_work_for(step, side, sw_moved_item_size(step));
}
