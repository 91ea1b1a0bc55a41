/* One pass over memory. A thread reduces a piece, waits for its turn to exchange that for what comes before
 * the piece, and then scans it from its cache. */
#include "codelets/base/streaming_store.h"
#include "codelets/scan/scan.h"
#include "codelets/shared/combine/tree.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
    SPINS_BEFORE_YIELD = 4096
};

typedef struct scanning {
    sw_forest earlier; /* the strip's pieces before the one whose turn it is */
    _Alignas(64) atomic_size_t turn;
    _Alignas(64) const sw_scan *scan;
    char *dst;
    const char *src;
    size_t count;
    size_t width;
    size_t piece_rows;
    size_t pieces; /* per strip */
    bool streams;
} scanning;

static void store_rows(const scanning *job, const sw_strip *strip, size_t first, size_t count,
                       const char *rows)
{
    const size_t item_size = job->width * strip->combiner.size;
    char *dst = job->dst + first * item_size + strip->first_column * strip->combiner.size;
    if (strip->bytes < item_size)
        for (size_t row = 0; row < count; row++)
            memcpy(dst + row * item_size, rows + row * strip->bytes, strip->bytes);
    else if (job->streams)
        sw_stream_copy(dst, rows, count * item_size);
    else
        memcpy(dst, rows, count * item_size);
}

/* Takes `carry` down the leaf's tree, and stores what reaches its rows. */
static void scan_leaf(const scanning *job, const sw_strip *strip, const sw_leaf *leaf, size_t first,
                      const sw_strip_row *carry)
{
    _Alignas(64) char even[SW_LEAF_BYTES];
    _Alignas(64) char odd[SW_LEAF_BYTES / 2];
    const char *before = carry->bytes;
    for (int level = leaf->top - 1; level >= 0; level--) {
        char *results = level % 2 ? odd : even;
        strip->kernels->spread(&strip->combiner, results, before, leaf->levels[level],
                               level == 0 && job->scan->inclusive);
        before = results;
    }
    if (first == 0 && !job->scan->inclusive)
        sw_set_scalars(even, strip->columns, strip->combiner.size, strip->combiner.nothing);
    store_rows(job, strip, first, leaf->levels[0].count, even);
}

static void scan_piece(const scanning *job, const sw_strip *strip, size_t first, size_t count,
                       const sw_strip_row *before)
{
    sw_leaf leaf;
    sw_forest leaves;
    leaves.added = leaves.depth = 0;
    for (size_t done = 0; done < count; done += strip->leaf) {
        sw_strip_row carry;
        memcpy(&carry, before, strip->bytes);
        sw_forest_advance(&leaves, strip, &carry);
        sw_leaf_fold(&leaf, strip,
                     sw_strip_rows(strip, job->src, first + done, sw_min(strip->leaf, count - done)));
        sw_forest_add(&leaves, strip, leaf.levels[leaf.top].scalars);
        scan_leaf(job, strip, &leaf, first + done, &carry);
    }
}

/* Tasks are handed out in ascending order, so the ones that this waits for are already running. */
static void take_turn(scanning *job, const sw_strip *strip, size_t task, const sw_strip_row *total,
                      sw_strip_row *before)
{
    for (unsigned spins = 0; atomic_load_explicit(&job->turn, memory_order_acquire) != task; spins++)
        if (spins >= SPINS_BEFORE_YIELD)
            sched_yield();
    if (task % job->pieces == 0)
        job->earlier.added = job->earlier.depth = 0;
    sw_forest_advance(&job->earlier, strip, before);
    sw_forest_add(&job->earlier, strip, total);
    atomic_store_explicit(&job->turn, task + 1, memory_order_release);
}

/* A task is one piece of one strip. */
static void scan_pieces(void *context, size_t begin, size_t end)
{
    scanning *job = context;
    for (size_t task = begin; task < end; task++) {
        const sw_strip strip = sw_strip_of(&job->scan->combiner, job->width, task / job->pieces);
        const size_t first = task % job->pieces * job->piece_rows;
        const size_t count = sw_min(job->piece_rows, job->count - first);
        sw_strip_row before;
        sw_set_scalars(&before, strip.columns, strip.combiner.size, strip.combiner.neutral);
        if (job->pieces > 1) {
            sw_strip_row total;
            sw_strip_reduce(&strip, &total, job->src, first, count);
            take_turn(job, &strip, task, &total, &before);
        }
        scan_piece(job, &strip, first, count, &before);
    }
    if (job->streams)
        sw_stream_fence();
}

void sw_scan_cpu(const sw_step *step, sw_team *team)
{
    if (step->count == 0)
        return;
    const sw_view *views = sw_views(step);
    const size_t bytes = step->count * views->item_size;
    // The forest is large, and is cleared on the first turn.
    scanning job;
    atomic_init(&job.turn, 0);
    job.scan = sw_values(step);
    job.dst = views[0].data;
    job.src = views[1].data;
    job.count = step->count;
    job.width = views->item_size / views->scalar_size;
    job.streams = job.dst != job.src && sw_stream_pays(team, bytes);
    job.piece_rows = team->size == 1
                         ? job.count
                         : sw_strip_of(&job.scan->combiner, job.width, 0).leaf * SW_LEAVES_PER_PIECE;
    job.pieces = sw_divide_up(job.count, job.piece_rows);
    const size_t tasks = job.pieces * sw_strip_count(&job.scan->combiner, job.width);
    sw_team_for(team, tasks, bytes < SW_TEAM_MIN_BYTES ? tasks : 1, scan_pieces, &job);
}
