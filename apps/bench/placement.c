/* Automatic placement against the better forced one. A run wraps fresh arrays, so that nothing is cached or
 * pinned, copies one to the other once or many times, and ends when the result is home. */
#include "apps/bench/row.h"
#include "apps/bench/self.h"
#include "apps/bench/timing.h"

#include <math.h>

enum {
    MANY_USES = 200,
    USES_PER_GRAPH = 10
};

static const double milli = 1e-3;

typedef enum pace {
    PACE_ONCE,
    PACE_AHEAD,
    PACE_RECORDED,
    PACE_WAITED
} pace;

typedef struct placement_case {
    bench_place home;
    pace pace;
} placement_case;

typedef struct trial {
    bench_session *session;
    placement_case details;
    size_t size;
    uint64_t expected;
    bool verified;

    bench_place place;
    int uses;
    sw_queue *queue;
    sw_array *dst, *src;
} trial;

static uint64_t sum_of(const trial *run, const void *data)
{
    return run->session->sides[run->details.home]->checksum(
        &(bench_span){data, run->size / sizeof(double), sizeof(double), false});
}

static sw_status submit_copies(const trial *run, int count)
{
    for (int use = 0; use < count; use++) {
        SW_TRY(sw_copy(run->queue, run->dst, run->src));
        if (run->details.pace == PACE_WAITED)
            SW_TRY(sw_queue_wait(run->queue));
    }
    return SW_OK;
}

static sw_status submit_uses(const trial *run)
{
    if (run->details.pace != PACE_RECORDED)
        return submit_copies(run, run->uses);
    sw_graph *graph = NULL;
    SW_TRY(bench_graph(run->session, run->queue, &graph));
    SW_TRY(submit_copies(run, USES_PER_GRAPH));
    SW_TRY(sw_graph_end(graph));
    for (int use = 0; use < run->uses; use += USES_PER_GRAPH)
        SW_TRY(sw_graph_launch(run->queue, graph));
    return SW_OK;
}

/* Idle workers sleep, and waking them would hide a small case's own cost. */
static sw_status wake_workers(const trial *run)
{
    sw_queue *queue = NULL;
    sw_array *array = NULL;
    SW_TRY(bench_queue(run->session, PLACE_CPU, &queue));
    SW_TRY(bench_array(run->session, NULL, SW_U8, 1, 1, &array));
    SW_TRY(sw_set_length(queue, array, 0));
    return sw_queue_wait(queue);
}

static sw_status run_round(void *context, double *seconds)
{
    trial *run = context;
    bench_session *session = run->session;
    const bench_side *side = session->sides[run->details.home];
    const size_t length = run->size / sizeof(double);
    void *dst = NULL;
    void *src = NULL;
    SW_TRY(bench_data(session, run->details.home, SLOT_SRC, INPUT_BITS, run->size, &src));
    SW_TRY(bench_output(session, run->details.home, SLOT_DST, run->size, &dst));
    if (!run->expected)
        run->expected = sum_of(run, src);
    SW_TRY(bench_check(side->yield()));
    SW_TRY(bench_queue(session, run->place, &run->queue));
    SW_TRY(wake_workers(run));

    const double start = app_now();
    SW_TRY(bench_array(session, src, SW_F64, 1, length, &run->src));
    SW_TRY(bench_array(session, dst, SW_F64, 1, length, &run->dst));
    SW_TRY(submit_uses(run));
    SW_TRY(bench_destroy_objects(session));
    *seconds = app_now() - start;

    // A team would spin on into the checksum of host data, or into the next run, and slow the GPU's worker.
    if (run->size > BENCH_ONE_THREAD_BYTES)
        bench_let_workers_rest();
    run->verified &= sum_of(run, dst) == run->expected;
    return SW_OK;
}

static sw_status time_place(trial *run, bench_place place, double *seconds)
{
    run->place = place;
    run->uses = run->details.pace == PACE_ONCE ? 1 : MANY_USES;
    return bench_median(run->session, run_round, run, seconds);
}

/* The CPU's run is cut short when a part of it takes longer than all of the GPU's. */
static sw_status time_forced(trial *run, double *cpu, double *gpu)
{
    static const double worth_sparing = 0.02;
    SW_TRY(time_place(run, PLACE_GPU, gpu));
    *cpu = 0;
    run->place = PLACE_CPU;
    if (run->details.pace != PACE_ONCE && *gpu > worth_sparing && !run->session->full)
        for (run->uses = USES_PER_GRAPH; run->uses < MANY_USES / 2 && *cpu <= *gpu; run->uses *= 3)
            SW_TRY(run_round(run, cpu));
    return *cpu <= *gpu ? time_place(run, PLACE_CPU, cpu) : SW_OK;
}

static sw_status time_all(void *context, double seconds[PLACE_COUNT])
{
    SW_TRY(time_forced(context, &seconds[PLACE_CPU], &seconds[PLACE_GPU]));
    return time_place(context, PLACE_AUTO, &seconds[PLACE_AUTO]);
}

static sw_status time_cold(trial *run, double seconds[PLACE_COUNT])
{
    SW_TRY(run_round(run, &seconds[PLACE_AUTO]));
    return time_forced(run, &seconds[PLACE_CPU], &seconds[PLACE_GPU]);
}

static sw_status measure(bench_session *session, const bench_point *point, bench_result *result)
{
    trial run = {.session = session,
                 .details = *(const placement_case *)point->row->details,
                 .size = point->size,
                 .verified = true,
                 .place = PLACE_AUTO};
    run.uses = run.details.pace == PACE_ONCE ? 1 : MANY_USES;
    double seconds[PLACE_COUNT] = {0};
    SW_TRY(session->cold ? time_cold(&run, seconds) : bench_passes(time_all, &run, seconds));
    result->comparisons->baseline =
        seconds[PLACE_CPU] <= seconds[PLACE_GPU] ? "forced to the CPU" : "forced to the GPU";
    result->comparisons->value = fmin(seconds[PLACE_CPU], seconds[PLACE_GPU]) / milli;
    result->comparisons->target = run.details.pace == PACE_WAITED ? 2.0 : session->cold ? 1.5 : 1.15;
    result->unit = "ms";
    result->value = seconds[PLACE_AUTO] / milli;
    result->is_cost = true;
    result->verified = run.verified;
    return SW_OK;
}

/* One case of the grid, in a process that finds no file from an earlier run. */
static sw_status measure_first_run(bench_session *session, const bench_point *point, bench_result *result)
{
    const bench_self_request request = {
        .row = point->row->details, .place = PLACE_AUTO, .size = point->size, .cold = true};
    bench_self_report report;
    SW_TRY(bench_run_self(session, &request, &report));
    *result = (bench_result){.unit = "ms",
                             .value = report.value,
                             .is_cost = true,
                             .verified = report.verified,
                             .comparisons = {{"best forced", report.baseline, 1.5}}};
    return SW_OK;
}

static const size_t grid_sizes[] = {4 << 10, 64 << 10, 1 << 20, 32 << 20, 1 << 30, 0};
static const size_t first_run_size[] = {256 << 20, 0};

#define GRID_ROW(name, home, pace)                                                                           \
    {                                                                                                        \
        "placement/" name, ON_AUTO, measure, &(const placement_case){home, pace}, grid_sizes, false          \
    }

const bench_row bench_placement_rows[] = {
    GRID_ROW("host/once", PLACE_CPU, PACE_ONCE),
    GRID_ROW("host/200-ahead", PLACE_CPU, PACE_AHEAD),
    GRID_ROW("host/200-recorded", PLACE_CPU, PACE_RECORDED),
    GRID_ROW("host/200-waited", PLACE_CPU, PACE_WAITED),
    GRID_ROW("device/once", PLACE_GPU, PACE_ONCE),
    GRID_ROW("device/200-ahead", PLACE_GPU, PACE_AHEAD),
    GRID_ROW("device/200-recorded", PLACE_GPU, PACE_RECORDED),
    GRID_ROW("device/200-waited", PLACE_GPU, PACE_WAITED),
    {"first-run/once", ON_AUTO, measure_first_run, "placement/host/once", first_run_size, false},
    {"first-run/200-ahead", ON_AUTO, measure_first_run, "placement/host/200-ahead", first_run_size, false},
    {0},
};
