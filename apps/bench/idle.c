/* What a runner costs when it has nothing to do, and what starting one costs. */
#include "apps/bench/row.h"
#include "apps/bench/self.h"
#include "apps/bench/timing.h"

#include <math.h>
#include <stdlib.h>

enum {
    ITEMS_PER_CORE = 32768,
    PROBE_REGIONS = 50,
    PAIRS = 7
};

static const double phase_seconds = 0.1;
static const double milli = 1e-3;

/* The application's own phase is many short OpenMP regions on every core, which any spinning thread stalls.
 */
typedef struct trial {
    bench_problem loop;
    int regions;
    sw_queue *queue; /* NULL without Starweave */
    sw_array *array;
} trial;

static sw_status run_phase(void *context, double *seconds)
{
    const trial *run = context;
    if (run->queue) {
        SW_TRY(sw_fill(run->queue, run->array, &run->loop.value));
        SW_TRY(sw_queue_wait(run->queue));
    }
    const double start = app_now();
    for (int region = 0; region < run->regions; region++)
        bench_cpu.peer(JOB_LOOP).run(&run->loop);
    *seconds = (app_now() - start) / run->regions;
    return SW_OK;
}

/* Seconds per region. */
typedef struct pair {
    double with, without;
} pair;

static int compare_ratios(const void *one, const void *other)
{
    const pair *a = one;
    const pair *b = other;
    return (a->with * b->without > b->with * a->without) - (a->with * b->without < b->with * a->without);
}

static sw_status time_pair(bench_session *session, trial *run, pair *times, bool *verified)
{
    const size_t bytes = run->loop.count * sizeof(double);
    const bench_span output = {run->loop.dst, run->loop.count, sizeof(double), false};
    SW_TRY(bench_stop_runner(session));
    run->queue = NULL;
    run->regions = PROBE_REGIONS;
    SW_TRY(bench_median(session, run_phase, run, &times->without));
    run->regions = (int)ceil(phase_seconds / times->without);
    SW_TRY(bench_median(session, run_phase, run, &times->without));
    const uint64_t expected = bench_cpu.checksum(&output);

    SW_TRY(bench_output(session, PLACE_CPU, SLOT_DST, bytes, &run->loop.dst));
    SW_TRY(bench_queue(session, PLACE_CPU, &run->queue));
    SW_TRY(bench_array(session, NULL, SW_F64, 1, run->loop.count, &run->array));
    SW_TRY(bench_median(session, run_phase, run, &times->with));
    *verified &= bench_cpu.checksum(&output) == expected;
    return SW_OK;
}

/* A shared machine's speed drifts by more than the target's margin, so this gives the median of pairs. */
static sw_status compare_phases(bench_session *session, bench_result *result)
{
    const size_t count = (size_t)ITEMS_PER_CORE * session->runner.core_count;
    trial run = {.loop = {.count = count, .value.f64 = 1}};
    SW_TRY(bench_data(session, PLACE_CPU, SLOT_SRC, INPUT_FRACTIONS, count * sizeof(double), &run.loop.src));
    SW_TRY(bench_output(session, PLACE_CPU, SLOT_DST, count * sizeof(double), &run.loop.dst));
    pair pairs[PAIRS];
    bool verified = true;
    for (size_t i = 0; i < PAIRS; i++)
        SW_TRY(time_pair(session, &run, &pairs[i], &verified));
    qsort(pairs, PAIRS, sizeof *pairs, compare_ratios);
    const pair median = pairs[PAIRS / 2];
    *result = (bench_result){.unit = "/ms",
                             .value = milli / median.with,
                             .verified = verified,
                             .comparisons = {{"without Starweave", milli / median.without, 0.95}}};
    return SW_OK;
}

static sw_status measure_phase(bench_session *session, const bench_point *point, bench_result *result)
{
    (void)point;
    SW_TRY(bench_stop_runner(session));
    SW_TRY(bench_check(bench_cpu.open(session->runner.core_count)));
    const sw_status status = compare_phases(session, result);
    SW_TRY(bench_check(bench_cpu.open(session->threads)));
    return status;
}

static sw_status measure_start(bench_session *session, const bench_point *point, bench_result *result)
{
    static const double limit_seconds = 0.5;
    const bench_self_request request = {.row = "copy/aligned", .place = point->place, .size = 1024};
    bench_self_report report;
    SW_TRY(bench_run_self(session, &request, &report));
    *result = (bench_result){.unit = "ms",
                             .value = report.start_seconds / milli,
                             .is_cost = true,
                             .verified = report.verified,
                             .comparisons = {{"limit", limit_seconds / milli, 1}}};
    return SW_OK;
}

const bench_row bench_idle_rows[] = {
    {"idle/openmp-phase", ON_CPU, measure_phase, NULL, NULL, false},
    {"start/warm", ON_CPU, measure_start, NULL, NULL, false},
    {0},
};
