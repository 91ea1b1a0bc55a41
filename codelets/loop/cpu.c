/* Sharing a user's loop among a team. */
#include "codelets/loop/iterations.h"
#include "codelets/shared/kernel/audit.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>

enum {
    /* Up to this much for each thread, a loop's data stays in the cores' own caches from one time step to
     * the next, provided that each core gets the same part every time. */
    CACHED_BYTES = 2 << 20,
    SHARE_MULTIPLE = 16,
    MOST_CHUNKS_PER_THREAD = 64,
    PIECES_PER_THREAD = 32,
    LEAST_PIECE_BYTES = 16 << 10,
    RUNS_PER_PROBE = 256,
    /* In nanoseconds. */
    PROBE_TIME = 4000,
    CLOCK_TIME = 100,
    /* Bytes per nanosecond: what one core streams, and what it fetches from other cores' caches. */
    STREAM_RATE = 10,
    COLD_RATE = 2
};

/* It is shared out in units: positions, or pieces if it has reductions. */
typedef struct run {
    sw_pieces *pieces;
    size_t unit;    /* positions in one */
    size_t skipped; /* the units that a probe has done */
    size_t count;   /* the others */
    sw_host_call call;
} run;

static void run_chunk(void *context, size_t begin, size_t end)
{
    const run *loop = context;
    if (loop->pieces)
        sw_pieces_run(loop->pieces, &loop->call, loop->skipped + begin, loop->skipped + end);
    else
        sw_loop_run(&loop->call, loop->skipped + begin, loop->skipped + end);
}

static size_t share_of(size_t count, int threads)
{
    const size_t share = sw_divide_up(count, (size_t)threads);
    return share < SHARE_MULTIPLE * SHARE_MULTIPLE ? share : sw_align_up(share, SHARE_MULTIPLE);
}

static void run_share(void *context, int rank, int size)
{
    const size_t count = ((const run *)context)->count;
    const size_t share = share_of(count, size);
    run_chunk(context, sw_min(count, share * (size_t)rank), sw_min(count, share * (size_t)(rank + 1)));
}

/* Probes grow rare; sooner so for a loop of a few slow iterations, whose time a probe could double. */
static bool is_due_a_probe(sw_kernel_state *state, size_t share)
{
    const unsigned runs = atomic_load_explicit(&state->runs, memory_order_relaxed);
    atomic_store_explicit(&state->runs, runs + 1, memory_order_relaxed);
    const bool coarse = state->pace > PROBE_TIME && share < SHARE_MULTIPLE;
    return runs % RUNS_PER_PROBE == 0 || runs == 1 || (!coarse && (runs & (runs - 1)) == 0);
}

/* Few bytes may hide much computing, so the leader times the loop's start, in pieces that double. */
static void probe(run *loop, sw_kernel_state *state)
{
    double nanoseconds = 0;
    size_t piece = 0;
    while (nanoseconds < PROBE_TIME && 2 * piece < loop->count) {
        piece = piece ? 2 * piece : 1;
        const double start = omp_get_wtime();
        run_chunk(loop, 0, piece);
        nanoseconds = (omp_get_wtime() - start) * 1e9;
        loop->skipped += piece;
        loop->count -= piece;
    }
    const float pace = (float)(fmax(nanoseconds - CLOCK_TIME, 1) / (double)(piece * loop->unit));
    state->pace = sw_timing_confirm(&state->latest_pace, pace);
}

static size_t item_bytes(const sw_step *step)
{
    size_t bytes = 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        bytes += sw_views(step)[v].rule == SW_RULE_FIXED ? 0 : sw_views(step)[v].item_size;
    return sw_min(sw_max(bytes, 1), CACHED_BYTES);
}

/* An iteration's computing and traffic together, as bytes. Time that cache misses explain is left out, or a
 * small loop that the team has run once would look slow enough to need it ever after. */
static size_t weight_of(const sw_kernel_state *state, size_t bytes)
{
    const float computing = fmaxf(state->pace - (float)bytes / COLD_RATE, 0);
    return bytes + (size_t)fminf(computing * STREAM_RATE, CACHED_BYTES);
}

static void count_in_pieces(run *loop, const sw_kernel_state *state, size_t wanted)
{
    if (!loop->pieces)
        return;
    sw_pieces_cut(loop->pieces, state, loop->count, wanted);
    loop->unit = loop->pieces->size;
    loop->count = loop->pieces->count;
}

static void share_out(run *loop, sw_kernel_state *state, sw_team *team)
{
    const size_t positions = loop->count;
    if (team->size == 1 || team->user_grain) {
        const size_t grain = team->user_grain ? team->user_grain : positions;
        count_in_pieces(loop, state, team->user_grain ? grain : SIZE_MAX);
        sw_team_for(team, loop->count, sw_divide_up(grain, loop->unit), run_chunk, loop);
        return;
    }

    const size_t cached = (size_t)team->size * CACHED_BYTES;
    const size_t bytes = item_bytes(loop->call.step);
    const bool probes = positions * bytes <= cached && is_due_a_probe(state, share_of(positions, team->size));
    const size_t even = positions / ((size_t)team->size * PIECES_PER_THREAD);
    count_in_pieces(loop, state, probes ? even : sw_max(even, LEAST_PIECE_BYTES / weight_of(state, bytes)));
    if (probes)
        probe(loop, state);
    const size_t weight = weight_of(state, bytes) * loop->unit;
    const size_t total = loop->count * weight;
    if (total >= SW_TEAM_MIN_BYTES && total <= cached && loop->count > 1) {
        team->grain_used = share_of(loop->count, team->size);
        sw_team_run(team, team->size, run_share, loop);
        return;
    }
    // The pace may be far too slow, so it is trusted only up to a number of chunks.
    const size_t finest = sw_min(sw_team_grain(team, loop->count, bytes * loop->unit),
                                 loop->count / ((size_t)team->size * MOST_CHUNKS_PER_THREAD));
    sw_team_spread(team, loop->count, sw_max(finest, sw_team_grain(team, loop->count, weight)), run_chunk,
                   loop);
}

void sw_loop_cpu(const sw_step *step, sw_team *team)
{
    const sw_loop *described = sw_values(step);
    sw_kernel_state *state = sw_state_of(described->call.kernel);
    // No initializers, since clearing these would take longer than a small loop.
    sw_pieces pieces;
    run loop;
    pieces.count = 0;
    loop.pieces = state->reduction_count ? &pieces : NULL;
    loop.unit = 1;
    loop.skipped = 0;
    loop.count = step->count;
    sw_call_bind(&described->call, step, &loop.call);
    sw_audit_begin(&described->call, step);
    if (step->count > 0)
        share_out(&loop, state, team);
    sw_audit_end();
    if (loop.pieces) {
        team->grain_used *= loop.unit;
        sw_pieces_join(&pieces, step);
    }
}
