/* The sample apps as rows: heat beside hand-written code, and automatic placement beside forced ones. */
#include "apps/bench/app_run.h"
#include "apps/bench/row.h"
#include "apps/bench/timing.h"

/* Runs that are compared must all give one checksum. */
typedef struct contest {
    app_run run;
    app_run_function *function;
    bool started, agree;
    uint64_t checksum;
} contest;

static sw_status run_once(void *context, double *seconds)
{
    contest *c = context;
    app_context scope;
    SW_TRY(app_run_scope(c->run.session, c->run.place, &scope));
    c->run.checksum = 0;
    const sw_status status = c->function(&c->run, &scope);
    const sw_status finished = app_finish(&scope);
    json_decref(scope.report);

    c->agree &= !scope.wrong && (!c->started || c->run.checksum == c->checksum);
    c->started = true;
    c->checksum = c->run.checksum;
    *seconds = c->run.seconds;
    return status == SW_OK ? finished : status;
}

/* Gives the microseconds of one step. */
static sw_status enter(contest *c, app_run_function *function, bench_place place, double *time)
{
    bench_let_workers_rest();
    c->function = function;
    c->run.place = place;
    SW_TRY(bench_median(c->run.session, run_once, c, time));
    *time *= 1e6 / (double)c->run.workload->steps;
    return SW_OK;
}

static sw_status against_hand_written(bench_session *session, const bench_point *point, bench_result *result)
{
    contest c = {.run = {.session = session, .workload = point->row->details}, .agree = true};
    *result = (bench_result){
        .unit = "us",
        .is_cost = true,
        .comparisons = {{point->place == PLACE_CPU ? "OpenMP loops" : "stream launches", .target = 1}}};
    SW_TRY(enter(&c, run_heat, point->place, &result->value));
    SW_TRY(enter(&c, run_plain_heat, point->place, &result->comparisons[0].value));
    if (point->place == PLACE_GPU) {
        result->comparisons[1].baseline = "CUDA graph";
        SW_TRY(enter(&c, run_heat_graph, point->place, &result->comparisons[1].value));
    }
    result->verified = c.agree;
    return SW_OK;
}

/* Auto goes first, so that in a long run, which has one pass, the forced ones have not taught its models. */
static sw_status enter_each_place(void *context, double times[PLACE_COUNT])
{
    contest *c = context;
    SW_TRY(enter(c, c->run.workload->function, PLACE_AUTO, &times[PLACE_AUTO]));
    SW_TRY(enter(c, c->run.workload->function, PLACE_CPU, &times[PLACE_CPU]));
    return enter(c, c->run.workload->function, PLACE_GPU, &times[PLACE_GPU]);
}

static sw_status against_forced(bench_session *session, const bench_point *point, bench_result *result)
{
    contest c = {.run = {.session = session, .workload = point->row->details}, .agree = true};
    double times[PLACE_COUNT] = {0};
    // Compiling kernels would use up the time for passes, and leave one cold run to stand for them all.
    if (c.run.workload->is_brief)
        SW_TRY(enter_each_place(&c, times));
    SW_TRY(bench_passes(enter_each_place, &c, times));
    *result = app_run_graded_auto(times, c.agree);
    return SW_OK;
}

static const app_workload default_heat = {run_heat, 400, .heat = HEAT_DEFAULT_SIZE};
static const app_workload small_heat = {run_heat, 400, .heat = {40, 60, 2, 2}, .is_brief = true};
static const app_workload large_heat = {run_heat, 100, .heat = {2000, 3000, 2, 2}};
static const app_workload few_particles = {run_particles, 200, .particles = {1000, 16, 4}, .is_brief = true};
static const app_workload many_particles = {run_particles, 40, .particles = {4000000, 512, 4}};
static const app_workload small_patterns = {run_patterns, 200, .pattern_bytes = 1 << 20, .is_brief = true};
static const app_workload large_patterns = {run_patterns, 40, .pattern_bytes = 1 << 30};

#define AUTO_ROW(title, workload)                                                                            \
    {                                                                                                        \
        .name = "apps/auto/" title, .places = ON_AUTO, .measure = against_forced, .details = &workload       \
    }

const bench_row bench_app_rows[] = {
    {.name = "apps/heat", .places = ON_EACH, .measure = against_hand_written, .details = &default_heat},
    AUTO_ROW("heat/small", small_heat),
    AUTO_ROW("heat/default", default_heat),
    AUTO_ROW("heat/large", large_heat),
    AUTO_ROW("particles/small", few_particles),
    AUTO_ROW("particles/large", many_particles),
    AUTO_ROW("replay/small", small_patterns),
    AUTO_ROW("replay/large", large_patterns),
    {0},
};
