/* cg, hydro, md and stream as rows: beside their hand-written versions, and under `auto` beside both sides.
 */
#include "apps/bench/app_run.h"
#include "apps/bench/row.h"
#include "apps/bench/solver_peer.h"
#include "apps/bench/timing.h"
#include "apps/cg/simulation.h"
#include "apps/command/measure.h"
#include "apps/hydro/simulation.h"
#include "apps/md/simulation.h"
#include "apps/stream/simulation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PEERS = 2,
    SAMPLE_ITEMS = 1 << 17,
    LARGEST_WARMED = 256 << 20, /* bytes */
    CACHED_BYTES = 32 << 20,
    /* For a time loop to be recognised, and its fusions to be compiled and tried. */
    WARM_UP_ROUNDS = 4,
    BRIEF_PASSES_PER_ROUND = 5
};

typedef struct solver_case {
    const solver_method *method;
    const peer_method *peer;
    size_t size;
    size_t steps; /* in one pass */
    double bytes; /* of one version's arrays, roughly */
    bool recorded;
    double unfused_target;
    double target;
    double cached_target; /* on a CPU whose caches hold the arrays */
} solver_case;

/* Starweave's version on each place that the row needs, and the hand-written one. All take the same steps. */
typedef struct contest {
    bench_session *session;
    const solver_case *details;
    app_context scopes[PLACE_COUNT];
    solver ours[PLACE_COUNT];
    solver_peer peers[MOST_PEERS];
    int peer_count;
} contest;

/* The middle of a result, and the monitor, which depends on all of it. */
typedef struct sample {
    size_t first, count;
    double *items;
    double monitor;
} sample;

/* The versions take turns, so each pass first wakes its own threads and fills the caches. */
static size_t warm_up_steps(const solver_case *details)
{
    const size_t in_graph = details->method->steps_in_graph;
    return details->bytes > LARGEST_WARMED ? 0 : (details->steps / 2 + in_graph - 1) / in_graph * in_graph;
}

static sw_status time_ours(contest *c, bench_place place, double *seconds)
{
    solver *s = &c->ours[place];
    SW_TRY(solver_advance(s, warm_up_steps(c->details)));
    SW_TRY(c->details->peer->restart ? solver_restart(s) : sw_queue_wait(s->queue));
    const double start = app_now();
    SW_TRY(solver_advance(s, c->details->steps));
    SW_TRY(sw_queue_wait(s->queue));
    *seconds = app_now() - start;
    return SW_OK;
}

static sw_status create_ours(contest *c, bench_place place)
{
    c->ours[place] =
        (solver){.method = c->details->method, .size = c->details->size, .recorded = c->details->recorded};
    SW_TRY(app_run_scope(c->session, place, &c->scopes[place]));
    SW_TRY(solver_create(&c->ours[place], &c->scopes[place]));
    const int passes = c->details->bytes <= CACHED_BYTES ? BRIEF_PASSES_PER_ROUND : 1;
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        double seconds = 0;
        for (int left = passes; left > 0; left--)
            SW_TRY(time_ours(c, place, &seconds));
        SW_TRY(sw_fusion_wait());
    }
    return solver_restart(&c->ours[place]);
}

static sw_status take_sample(solver *s, sample *taken)
{
    sw_array_info info;
    size_t length = 0;
    SW_TRY(sw_array_get_info(s->result, &info));
    SW_TRY(sw_array_length(s->result, &length));
    const size_t count = length < SAMPLE_ITEMS ? length : SAMPLE_ITEMS;
    const size_t first = (length - count) / 2;
    *taken = (sample){first * info.width, count * info.width,
                      .items = app_alloc(s->context, count, info.item_size)};
    if (!taken->items)
        return SW_ERROR_MEMORY;
    SW_TRY(sw_array_read(s->result, first, count, taken->items));
    return s->method->read_monitor(s, &taken->monitor);
}

static sw_status pass_with_peer(void *context, double seconds[BENCH_MOST_RIVALS])
{
    contest *c = context;
    SW_TRY(time_ours(c, c->peers->place, &seconds[0]));
    bench_let_workers_rest();
    for (int k = 0; k < c->peer_count; k++) {
        SW_TRY(solver_peer_time(&c->peers[k], warm_up_steps(c->details), &seconds[1 + k]));
        SW_TRY(solver_peer_time(&c->peers[k], c->details->steps, &seconds[1 + k]));
    }
    return SW_OK;
}

/* The hand-written versions fuse products with sums and add in other orders, so their last bits differ. */
static sw_status compare_with_peer(contest *c, const solver_peer *peer, bool *agree)
{
    static const double rounding = 1e-6;
    sample ours;
    double monitor = 0;
    SW_TRY(take_sample(&c->ours[peer->place], &ours));
    double *items = app_alloc(&c->scopes[peer->place], ours.count, sizeof *items);
    if (!items)
        return SW_ERROR_MEMORY;
    SW_TRY(solver_peer_read(peer, ours.first, ours.count, items, &monitor));
    *agree &= fabs(monitor / ours.monitor - 1) < rounding;
    for (size_t k = 0; k < ours.count; k++)
        *agree &= fabs(items[k] - ours.items[k]) < rounding;
    return bench_check(bench_cpu.yield());
}

static double target_of(const solver_case *details, bench_place place)
{
    const char *fuses = getenv("SW_FUSE");
    if (fuses && strcmp(fuses, "0") == 0)
        return details->unfused_target;
    return place == PLACE_CPU && details->bytes <= CACHED_BYTES ? details->cached_target : details->target;
}

static sw_status add_peer(contest *c, const peer_method *method, bench_place place)
{
    const solver_case *details = c->details;
    solver_peer *peer = &c->peers[c->peer_count++];
    *peer = (solver_peer){
        .method = method,
        .session = c->session,
        .place = place,
        .size = details->size,
        .solver = {.recorded = details->recorded, .steps_in_graph = details->method->steps_in_graph}};
    SW_TRY(solver_peer_create(peer));
    // The first steps capture the graph, and touch the arrays that they write.
    double seconds = 0;
    return solver_peer_time(peer, details->method->steps_in_graph, &seconds);
}

static sw_status against_peer(contest *c, bench_place place, bench_result *result)
{
    const solver_case *details = c->details;
    double seconds[BENCH_MOST_RIVALS] = {0};
    SW_TRY(create_ours(c, place));
    bench_let_workers_rest();
    SW_TRY(add_peer(c, details->peer, place));
    if (details->peer->cudastf && place == PLACE_GPU && details->recorded)
        SW_TRY(add_peer(c, details->peer->cudastf, place));
    SW_TRY(solver_advance(&c->ours[place], details->method->steps_in_graph));
    SW_TRY(sw_queue_wait(c->ours[place].queue));
    SW_TRY(bench_passes(pass_with_peer, c, seconds));

    const double scale = 1e6 / (double)details->steps;
    const char *name = place == PLACE_CPU  ? "OpenMP loops"
                       : details->recorded ? "CUDA graph"
                                           : "stream launches";
    result->value = seconds[0] * scale;
    result->comparisons[0] = (bench_comparison){name, seconds[1] * scale, target_of(details, place)};
    if (c->peer_count > 1)
        result->comparisons[1] = (bench_comparison){"CUDASTF", seconds[2] * scale, 1};
    result->verified = true;
    for (int k = 0; k < c->peer_count; k++)
        SW_TRY(compare_with_peer(c, &c->peers[k], &result->verified));
    return SW_OK;
}

static sw_status pass_on_each_place(void *context, double seconds[BENCH_MOST_RIVALS])
{
    SW_TRY(time_ours(context, PLACE_AUTO, &seconds[PLACE_AUTO]));
    SW_TRY(time_ours(context, PLACE_CPU, &seconds[PLACE_CPU]));
    bench_let_workers_rest(); // the team spins for some milliseconds, also on this thread's core
    return time_ours(context, PLACE_GPU, &seconds[PLACE_GPU]);
}

static sw_status against_forced(contest *c, bench_result *result)
{
    double seconds[BENCH_MOST_RIVALS] = {0};
    uint64_t checksums[PLACE_COUNT] = {0};
    for (int place = PLACE_AUTO; place >= 0; place--)
        SW_TRY(create_ours(c, (bench_place)place));
    SW_TRY(bench_passes(pass_on_each_place, c, seconds));
    for (bench_place place = 0; place < PLACE_COUNT; place++) {
        sample taken;
        SW_TRY(take_sample(&c->ours[place], &taken));
        checksums[place] = checksum_add(0, taken.items, taken.count * sizeof *taken.items);
        checksums[place] = checksum_add(checksums[place], &taken.monitor, sizeof taken.monitor);
        seconds[place] *= 1e6 / (double)c->details->steps;
    }
    *result = app_run_graded_auto(seconds, checksums[PLACE_AUTO] == checksums[PLACE_CPU] &&
                                               checksums[PLACE_AUTO] == checksums[PLACE_GPU]);
    return SW_OK;
}

static sw_status measure(bench_session *session, const bench_point *point, bench_result *result)
{
    contest c = {.session = session, .details = point->row->details};
    *result = (bench_result){.unit = "us", .is_cost = true};
    SW_TRY(bench_need_host_memory(session, (size_t)(2 * c.details->bytes)));
    sw_status status =
        point->place == PLACE_AUTO ? against_forced(&c, result) : against_peer(&c, point->place, result);
    for (int k = 0; k < c.peer_count; k++)
        solver_peer_destroy(&c.peers[k]);
    for (bench_place place = 0; place < PLACE_COUNT; place++) {
        const sw_status finished = app_finish(&c.scopes[place]);
        status = status == SW_OK ? finished : status;
        json_decref(c.scopes[place].report);
    }
    return status;
}

// clang-format off
#define FORM(title, app, ...) \
    {.name = "apps/" #app "/" title, .places = ON_EACH | ON_AUTO, .measure = measure, \
     .details = &(const solver_case){&app##_method, &app##_peer, __VA_ARGS__}}
#define FORMS(app, title, size, steps, bytes, plain_target, ...) \
    FORM(title "/plain", app, size, steps, bytes, false, plain_target, __VA_ARGS__), \
    FORM(title "/recorded", app, size, steps, bytes, true, 1.10, __VA_ARGS__)
#define CG(side, steps, target) FORMS(cg, #side, side, steps, 370.0 * (side) * (side) * (side), 1.15, target, 1.00)
#define HYDRO(side, steps) FORMS(hydro, #side, side, steps, 110.0 * (side) * (side), 1.15, 0.85, 1.00)
#define MD(title, cells, steps) FORMS(md, title, cells, steps, 2700.0 * (cells) * (cells) * (cells), 1.15, 1.00, 1.00)
#define STREAM(title, length, steps) FORMS(stream, title, length, steps, 24.0 * (length), 1.10, 0.50, 0.50)

const bench_row bench_solver_rows[] = {
    CG(24, 40, 0.80), CG(64, 40, 0.90), CG(128, 10, 1.00),
    HYDRO(96, 60), HYDRO(960, 12), HYDRO(2880, 4),
    MD("4k", 10, 40), MD("88k", 28, 20), MD("500k", 50, 20),
    STREAM("16K", 16 << 10, 200), STREAM("4M", 4 << 20, 20), STREAM("64M", 64 << 20, 4),
    {0},
};
// clang-format on
