/* Threads take tiles in ascending order. A thread marks its tile's kept positions, publishes their number,
 * and packs the items into a buffer that stays in its cache. By then the earlier tiles have published theirs,
 * which says where the buffer goes. So memory is read once and written once. */
#include "codelets/core/stream.h"
#include "codelets/filter/compress.h"
#include "codelets/filter/filter.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
    /* Bytes of a tile's widest lane. A lone thread's tiles are short, so that its reads and writes overlap.
     */
    LONE_TILE_BYTES = 4 * 1024,
    SMALLEST_TILE_BYTES = 16 * 1024,
    LARGEST_TILE_BYTES = 128 * 1024,
    LONGEST_TILE = 64 * 1024,
    TILES_PER_THREAD = 2,
    BUFFER_BYTES = LARGEST_TILE_BYTES + SW_COMPRESS_SLACK,
    SPINS_BEFORE_YIELDING = 2000
};

typedef struct tile_state {
    _Atomic uint64_t count;  /* see SW_TILE_COUNTED */
    _Atomic uint64_t passes; /* how many times it has filled its buffer */
} tile_state;

typedef struct filter_run {
    const sw_step *step;
    sw_keys keys;
    size_t tile_length;
    size_t pass_bytes; /* the most that go through a buffer at once; longer items go in slices */
    bool streams;
    tile_state *states; /* NULL for a lone thread */
    char *buffers;
    _Alignas(64) atomic_size_t next_tile;
} filter_run;

typedef struct tile {
    size_t number;
    size_t first;
    size_t length;
    size_t kept;
    size_t kept_before;
    bool placed; /* `kept_before` is known */
    bool inverted;
    uint64_t passes;
    uint64_t *mask;
    char *buffer;
} tile;

static uint64_t await_at_least(const _Atomic uint64_t *word, uint64_t least)
{
    for (unsigned spins = 0;; spins++) {
        const uint64_t seen = atomic_load_explicit(word, memory_order_acquire);
        if (seen >= least)
            return seen;
        if (spins >= SPINS_BEFORE_YIELDING)
            sched_yield();
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

/* Learns where the tile's items go. Every earlier tile has then evaluated the selector. */
static void place(const filter_run *run, tile *own)
{
    if (own->placed)
        return;
    own->placed = true;
    uint64_t state = 0;
    for (size_t earlier = own->number; earlier > 0 && !(state & SW_TILE_SUMMED); earlier--) {
        state = await_at_least(&run->states[earlier - 1].count, SW_TILE_COUNTED);
        own->kept_before += state & SW_TILE_COUNT_BITS;
    }
    atomic_store_explicit(&run->states[own->number].count, SW_TILE_SUMMED | (own->kept_before + own->kept),
                          memory_order_release);
}

/* Waits until the tiles that own these positions have read what this pass is about to overwrite. */
static void await_readers(const filter_run *run, const tile *own, size_t first, size_t count)
{
    const size_t last = (first + count - 1) / run->tile_length;
    for (size_t other = first / run->tile_length; other <= last; other++)
        await_at_least(&run->states[other].passes, own->passes);
}

static void write_out(const filter_run *run, char *dst, const char *buffer, size_t bytes)
{
    if (run->streams)
        sw_stream_copy(dst, buffer, bytes);
    else
        memcpy(dst, buffer, bytes);
}

static void move_lane(const filter_run *run, tile *own, sw_filter_lane lane)
{
    if (lane.rejects != own->inverted)
        sw_mask_invert(own->mask, own->length);
    own->inverted = lane.rejects;
    const size_t size = lane.item_size;
    const size_t chosen = lane.rejects ? own->length - own->kept : own->kept;
    const char *items = lane.src + own->first * size;
    const bool contended = run->states && lane.dst == lane.src;

    for (size_t offset = 0; offset < size; offset += run->pass_bytes) {
        // A slice is less than the item only where a tile has one item.
        const size_t slice = sw_min(size - offset, run->pass_bytes);
        if (chosen > 0)
            sw_compress_items(own->buffer, items + offset, slice, own->mask, own->length);
        if (contended)
            atomic_store_explicit(&run->states[own->number].passes, ++own->passes, memory_order_release);
        place(run, own);
        const size_t first = lane.rejects ? own->first - own->kept_before : own->kept_before;
        const size_t fitting = sw_filter_room(lane.capacity, first, chosen);
        if (fitting == 0)
            continue;
        if (contended)
            await_readers(run, own, first, fitting);
        write_out(run, lane.dst + first * size + offset, own->buffer, fitting * slice);
    }
}

static void list_positions(const filter_run *run, tile *own)
{
    const sw_view *list = sw_views(run->step);
    sw_compress_positions(own->buffer, own->first + sw_index_base(list), list->item_size, own->mask,
                          own->length);
    place(run, own);
    const size_t fitting = sw_filter_room(list->capacity, own->kept_before, own->kept);
    if (fitting > 0)
        write_out(run, (char *)list->data + own->kept_before * list->item_size, own->buffer,
                  fitting * list->item_size);
}

static void filter_tile(const filter_run *run, tile *own)
{
    const sw_step *step = run->step;
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    own->first = own->number * run->tile_length;
    own->length = sw_min(run->tile_length, step->count - own->first);
    own->kept = sw_mask_keys(own->mask, &run->keys, own->first, own->length);
    if (run->states)
        atomic_store_explicit(&run->states[own->number].count, SW_TILE_COUNTED | own->kept,
                              memory_order_release);

    if (layout->form == SW_FILTER_INDEXES)
        list_positions(run, own);
    for (uint32_t lane = 0; lane < layout->lane_count; lane++)
        move_lane(run, own, sw_filter_lane_of(step, lane));
    if (own->first + own->length == step->count)
        step->outcome->kept = own->kept_before + own->kept;
}

static void filter_alone(const filter_run *run)
{
    uint64_t mask[LONE_TILE_BYTES / SW_MASK_BITS];
    _Alignas(64) char buffer[LONE_TILE_BYTES + SW_COMPRESS_SLACK];
    for (size_t number = 0, kept = 0; number * run->tile_length < run->step->count; number++) {
        tile own = {.number = number, .kept_before = kept, .placed = true, .mask = mask, .buffer = buffer};
        filter_tile(run, &own);
        kept += own.kept;
    }
    if (run->streams)
        sw_stream_fence();
}

static void filter_in_team(void *context, int rank, int size)
{
    (void)size;
    filter_run *run = context;
    uint64_t mask[LONGEST_TILE / SW_MASK_BITS];
    for (size_t number; (number = run->next_tile++) * run->tile_length < run->step->count;) {
        tile own = {.number = number, .mask = mask, .buffer = run->buffers + (size_t)rank * BUFFER_BYTES};
        filter_tile(run, &own);
    }
    sw_stream_fence();
}

static size_t tile_length_for(size_t widest, size_t bytes)
{
    const size_t length = sw_max(1, sw_min(bytes / widest, LONGEST_TILE));
    return length < SW_MASK_BITS ? length : length / SW_MASK_BITS * SW_MASK_BITS;
}

static size_t traffic(const sw_step *step)
{
    size_t bytes = 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        bytes += sw_views(step)[v].item_size;
    return step->count * bytes;
}

static bool team_pays(const sw_step *step, int threads)
{
    return threads > 1 && traffic(step) >= 4 * SW_TEAM_MIN_BYTES;
}

size_t sw_filter_cpu_scratch(const sw_step *step, int threads)
{
    if (!team_pays(step, threads))
        return 0;
    const size_t tiles =
        sw_divide_up(step->count, tile_length_for(sw_filter_widest(step), SMALLEST_TILE_BYTES));
    return (size_t)threads * BUFFER_BYTES + tiles * sizeof(tile_state);
}

void sw_filter_cpu(const sw_step *step, sw_team *team)
{
    if (sw_filter_is_idle(step))
        return;
    const size_t widest = sw_filter_widest(step);
    filter_run run = {
        .step = step, .keys = sw_keys_of(step), .streams = sw_stream_pays(team, traffic(step) / 3)};
    if (!team_pays(step, team->size)) {
        run.pass_bytes = LONE_TILE_BYTES;
        run.tile_length = tile_length_for(widest, LONE_TILE_BYTES);
        team->grain_used = step->count;
        filter_alone(&run);
        return;
    }
    const size_t wish = team->user_grain ? sw_min(team->user_grain, LONGEST_TILE)
                                         : step->count / ((size_t)team->size * TILES_PER_THREAD);
    run.pass_bytes = LARGEST_TILE_BYTES;
    run.tile_length =
        tile_length_for(widest, sw_max(SMALLEST_TILE_BYTES, sw_min(wish * widest, LARGEST_TILE_BYTES)));
    run.buffers = step->scratch;
    run.states = (tile_state *)(run.buffers + (size_t)team->size * BUFFER_BYTES);
    memset(run.states, 0, sw_divide_up(step->count, run.tile_length) * sizeof *run.states);
    team->grain_used = run.tile_length;
    sw_team_run(team, team->size, filter_in_team, &run);
}
