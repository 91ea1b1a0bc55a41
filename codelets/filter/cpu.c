/* Threads take tiles in ascending order. A thread marks its tile's kept positions, packs the items into a
 * buffer that stays in its cache, and publishes their number. The earlier tiles' numbers then say where the
 * buffer goes. So memory is read once and written once. */
#include "codelets/base/cache_line.h"
#include "codelets/filter/compress.h"
#include "codelets/filter/filter.h"
#include "codelets/filter/outlet.h"
#include "codelets/shared/kernel/audit.h"
#include "codelets/shared/kernel/setter_bounds.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    /* Bytes of a tile's widest lane. */
    SMALLEST_TILE_BYTES = 16 * 1024,
    LARGEST_TILE_BYTES = 256 * 1024,
    /* A thread marks, packs and drains this much in turn, so that the memory never waits for it. */
    BLOCK_BYTES = 1024,
    PAGE = 4096,
    PAGES_AHEAD = 4,
    LONGEST_TILE = 64 * 1024,
    TILES_PER_THREAD = 2,
    BUFFER_BYTES = LARGEST_TILE_BYTES + SW_COMPRESS_SLACK,
    /* What a call of a user's kernel is taken to cost, in bytes of traffic. */
    CALL_WEIGHT = 16,
    SPINS_BEFORE_YIELDING = 2000
};

typedef struct tile_state {
    _Atomic uint64_t count;  /* see SW_TILE_COUNTED */
    _Atomic uint64_t passes; /* how many times it has read items that others will overwrite */
} tile_state;

typedef struct filter_run {
    _Alignas(64) atomic_size_t next_tile;
    _Alignas(64) const sw_step *step;
    size_t tile_length;
    size_t pass_bytes; /* the most that go through a buffer at once; longer items go in slices */
    bool streams;
    tile_state *states; /* NULL for a lone thread */
    char *buffers;
    sw_mask_source marker;
    sw_host_call setter;
} filter_run;

typedef struct tile {
    size_t number;
    size_t first;
    size_t length;
    size_t kept;
    size_t kept_before;
    bool marked;
    bool inverted;
    uint64_t passes;
    uint64_t *mask;
    sw_outlet *outlet;
} tile;

static void publish(_Atomic uint64_t *word, uint64_t value)
{
    atomic_store_explicit(word, value, memory_order_release);
}

static uint64_t await_at_least(const _Atomic uint64_t *word, uint64_t least, sw_outlet *meanwhile)
{
    for (unsigned spins = 0;; spins++) {
        const uint64_t seen = atomic_load_explicit(word, memory_order_acquire);
        if (seen >= least)
            return seen;
        sw_outlet_drain(meanwhile, BLOCK_BYTES);
        if (spins >= SPINS_BEFORE_YIELDING)
            sched_yield();
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

/* Learns where the tile's items go. Every earlier tile has then evaluated the selector. */
static void look_back(const filter_run *run, tile *own)
{
    publish(&run->states[own->number].count, SW_TILE_COUNTED | own->kept);
    uint64_t state = 0;
    for (size_t earlier = own->number; earlier > 0 && !(state & SW_TILE_SUMMED); earlier--) {
        state = await_at_least(&run->states[earlier - 1].count, SW_TILE_COUNTED, own->outlet);
        own->kept_before += state & SW_TILE_COUNT_BITS;
    }
    publish(&run->states[own->number].count, SW_TILE_SUMMED | (own->kept_before + own->kept));
}

/* Fetches as many lines as these items have, from the next few pages in turn. The processor's own prefetcher
 * stops at the end of each page, and this sets it to work on several. Larger items are left to it, since many
 * of their lines may not be needed. */
static void fetch_ahead(const char *items, size_t size, size_t first, size_t count)
{
    const uintptr_t group = PAGES_AHEAD * PAGE;
    const uintptr_t start = (uintptr_t)items + first * size;
    const uintptr_t end = size <= SW_LINE ? start + count * size : start;
    for (uintptr_t at = sw_align_up(start, PAGES_AHEAD * SW_LINE); at < end; at += PAGES_AHEAD * SW_LINE) {
        const uintptr_t target = at - at % group + group + at % group / PAGES_AHEAD;
#pragma GCC unroll 4
        for (uintptr_t page = 0; page < PAGES_AHEAD; page++)
            __builtin_prefetch((const void *)(target + page * PAGE), 0, 2);
    }
}

/* Fills the buffer with the kept items, or the others. The first call also marks and places the tile. */
static void fill_buffer(const filter_run *run, tile *own, const sw_packer *packer, bool rejects)
{
    const size_t block =
        run->streams ? sw_align_up(sw_divide_up(BLOCK_BYTES, packer->size), SW_MASK_BITS) : own->length;
    const size_t share = sw_divide_up(own->outlet->bytes, sw_divide_up(own->length, block));
    const sw_keys *keys = &run->marker.keys;
    const bool keys_lie_apart =
        !own->marked && (uintptr_t)keys->first - (uintptr_t)packer->items >= packer->stride;
    char *to = own->outlet->filling;
    for (size_t at = 0; at < own->length; at += block) {
        const size_t count = sw_min(block, own->length - at);
        uint64_t *mask = own->mask + at / SW_MASK_BITS;
        if (run->streams) {
            fetch_ahead(packer->items, packer->stride, own->first + at, count);
            if (keys_lie_apart)
                fetch_ahead(keys->first, keys->stride, own->first + at, count);
        }
        if (!own->marked)
            own->kept += run->marker.mark(&run->marker, mask, own->first + at, count);
        if (rejects != own->inverted)
            sw_mask_invert(mask, count);
        to = packer->pack(packer, to, mask, own->first + at, count);
        sw_outlet_drain(own->outlet, share);
    }
    if (!own->marked && run->states)
        look_back(run, own);
    own->marked = true;
    own->inverted = rejects;
}

/* Publishes that the tile has read a pass, and waits for the tiles whose items it will overwrite. */
static void await_readers(const filter_run *run, tile *own, size_t first, size_t count)
{
    publish(&run->states[own->number].passes, ++own->passes);
    for (size_t other = first / run->tile_length; count > 0 && other * run->tile_length < first + count;
         other++)
        await_at_least(&run->states[other].passes, own->passes, own->outlet);
}

static void move_lane(const filter_run *run, tile *own, sw_filter_lane lane)
{
    const size_t size = lane.item_size;
    for (size_t offset = 0; offset < size; offset += run->pass_bytes) {
        // A slice is less than the item only where a tile has one item.
        const sw_packer packer =
            sw_packer_of_items(lane.src + offset, size, sw_min(size - offset, run->pass_bytes));
        fill_buffer(run, own, &packer, lane.rejects);
        const size_t first = lane.rejects ? own->first - own->kept_before : own->kept_before;
        const size_t fitting =
            sw_filter_room(lane.capacity, first, lane.rejects ? own->length - own->kept : own->kept);
        if (run->states && lane.dst == lane.src)
            await_readers(run, own, first, fitting);
        if (fitting > 0)
            sw_outlet_send(own->outlet, lane.dst + first * size + offset, fitting * packer.size);
    }
}

static void list_positions(const filter_run *run, tile *own)
{
    const sw_view *list = sw_views(run->step);
    const sw_packer packer = sw_packer_of_positions(sw_index_base(list), list->item_size);
    fill_buffer(run, own, &packer, false);
    const size_t fitting = sw_filter_room(list->capacity, own->kept_before, own->kept);
    if (fitting > 0)
        sw_outlet_send(own->outlet, (char *)list->data + own->kept_before * packer.size,
                       fitting * packer.size);
}

static void call_setter(const filter_run *run, tile *own)
{
    const sw_packer packer = sw_packer_of_positions(0, sizeof(int64_t));
    fill_buffer(run, own, &packer, false);
    const int64_t *positions = (const int64_t *)own->outlet->filling;
    const int64_t first = (int64_t)own->kept_before;
    const int64_t room =
        (int64_t)sw_filter_room(sw_filter_setter_capacity(run->step), own->kept_before, own->kept);
    sw_call_setter(
        &run->setter, positions,
        sw_setter_fitting(&sw_filter_layout_of(run->step)->setter, run->step, positions, room, first), first);
}

static void filter_tile(const filter_run *run, tile *own)
{
    const sw_step *step = run->step;
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    own->first = own->number * run->tile_length;
    own->length = sw_min(run->tile_length, step->count - own->first);
    if (layout->form == SW_FILTER_INDEXES)
        list_positions(run, own);
    if (layout->form == SW_FILTER_SETTER)
        call_setter(run, own);
    for (uint32_t lane = 0; lane < layout->lane_count; lane++)
        move_lane(run, own, sw_filter_lane_of(step, lane));
    if (own->first + own->length == step->count)
        step->outcome->kept = own->kept_before + own->kept;
}

static void filter_alone(const filter_run *run)
{
    uint64_t mask[SMALLEST_TILE_BYTES / SW_MASK_BITS];
    _Alignas(64) int64_t buffers[2][(SMALLEST_TILE_BYTES + SW_COMPRESS_SLACK) / sizeof(int64_t)];
    sw_outlet outlet = {
        .streams = run->streams, .filling = (char *)buffers[0], .draining = (char *)buffers[1]};
    for (size_t number = 0, kept = 0; number * run->tile_length < run->step->count; number++) {
        tile own = {.number = number, .kept_before = kept, .mask = mask, .outlet = &outlet};
        filter_tile(run, &own);
        kept += own.kept;
    }
    sw_outlet_close(&outlet);
}

static void filter_in_team(void *context, int rank, int size)
{
    (void)size;
    filter_run *run = context;
    uint64_t mask[LONGEST_TILE / SW_MASK_BITS];
    char *buffers = run->buffers + (size_t)rank * 2 * BUFFER_BYTES;
    sw_outlet outlet = {.streams = run->streams, .filling = buffers, .draining = buffers + BUFFER_BYTES};
    for (size_t number; (number = run->next_tile++) * run->tile_length < run->step->count;) {
        tile own = {.number = number, .mask = mask, .outlet = &outlet};
        filter_tile(run, &own);
    }
    sw_outlet_close(&outlet);
}

static void store_masks(void *context, size_t begin, size_t end)
{
    const filter_run *run = context;
    const size_t first = begin * SW_MASK_BITS;
    run->marker.mark(&run->marker, (uint64_t *)run->step->scratch + begin, first,
                     sw_min(end * SW_MASK_BITS, run->step->count) - first);
}

static size_t tile_length_for(size_t widest, size_t bytes)
{
    return sw_filter_tile_length(sw_min(bytes / widest, LONGEST_TILE), SW_MASK_BITS);
}

static size_t bytes_per_position(const sw_step *step)
{
    const sw_filter_layout *layout = sw_filter_layout_of(step);
    size_t bytes = layout->selection.kernel || layout->setter.kernel ? CALL_WEIGHT : 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        bytes += sw_views(step)[v].item_size;
    return bytes;
}

static size_t output_bytes(const sw_step *step)
{
    size_t bytes = 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        bytes += sw_views(step)[v].flags & SW_VIEW_WRITE ? sw_views(step)[v].item_size : 0;
    return step->count * bytes;
}

static bool team_pays(const sw_step *step, int threads)
{
    return threads > 1 && step->count * bytes_per_position(step) >= 4 * SW_TEAM_MIN_BYTES;
}

size_t sw_filter_cpu_scratch(const sw_step *step, int threads)
{
    const size_t tiles =
        sw_divide_up(step->count, tile_length_for(sw_filter_widest(step), SMALLEST_TILE_BYTES));
    return sw_filter_stored_mask_bytes(step) +
           (team_pays(step, threads) ? (size_t)threads * 2 * BUFFER_BYTES + tiles * sizeof(tile_state) : 0);
}

static void prepare_selector(filter_run *run, sw_team *team)
{
    const sw_step *step = run->step;
    const sw_filter_selector selector = sw_filter_layout_of(step)->selector;
    if (selector != SW_BY_KEYS)
        sw_mask_source_by_predicate(&run->marker, step);
    if (selector == SW_BY_STORED_MASK) {
        const size_t words = sw_divide_up(step->count, SW_MASK_BITS);
        sw_team_for(team, words, sw_team_grain(team, words, SW_MASK_BITS * CALL_WEIGHT), store_masks, run);
    }
    if (selector != SW_BY_PREDICATE)
        sw_mask_source_by_keys(&run->marker, sw_keys_of(step));
}

void sw_filter_cpu(const sw_step *step, sw_team *team)
{
    if (sw_filter_is_idle(step))
        return;
    // No initializer, since clearing the bindings would take as long as a small filter.
    filter_run run;
    run.step = step;
    run.states = NULL;
    run.streams = sw_stream_pays(team, output_bytes(step));
    prepare_selector(&run, team);
    if (sw_filter_layout_of(step)->form == SW_FILTER_SETTER)
        sw_call_bind(&sw_filter_layout_of(step)->setter, step, &run.setter);

    const size_t widest = sw_filter_widest(step);
    if (!team_pays(step, team->size)) {
        run.pass_bytes = SMALLEST_TILE_BYTES;
        run.tile_length = tile_length_for(widest, SMALLEST_TILE_BYTES);
        team->grain_used = step->count;
        sw_audit_begin(&sw_filter_layout_of(step)->setter, step);
        filter_alone(&run);
        sw_audit_end();
        return;
    }
    const size_t requested = team->user_grain ? sw_min(team->user_grain, LONGEST_TILE)
                                              : step->count / ((size_t)team->size * TILES_PER_THREAD);
    run.pass_bytes = LARGEST_TILE_BYTES;
    run.tile_length =
        tile_length_for(widest, sw_max(SMALLEST_TILE_BYTES, sw_min(requested * widest, LARGEST_TILE_BYTES)));
    run.buffers = (char *)step->scratch + sw_filter_stored_mask_bytes(step);
    run.states = (tile_state *)(run.buffers + (size_t)team->size * 2 * BUFFER_BYTES);
    memset(run.states, 0, sw_divide_up(step->count, run.tile_length) * sizeof *run.states);
    atomic_init(&run.next_tile, 0);
    team->grain_used = run.tile_length;
    sw_team_run(team, team->size, filter_in_team, &run);
}
