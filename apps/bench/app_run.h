/* One timed run of a sample app, from fresh arrays to a checksum. */
#ifndef SW_BENCH_APP_RUN_H
#define SW_BENCH_APP_RUN_H

#include "apps/bench/row.h"
#include "apps/heat/model.h"
#include "apps/particles/model.h"

enum {
    /* These go untimed. They pay for compiling kernels, capturing graphs and touching pages. */
    WARM_UP_STEPS = 8
};

typedef struct app_run app_run;

/* All that it allocates belongs to `scope`, and ends with the run. */
typedef sw_status app_run_function(app_run *run, app_context *scope);

typedef struct app_workload {
    app_run_function *function;
    size_t steps;
    heat_size heat;
    particles_size particles;
    size_t pattern_bytes;
    bool is_brief; /* a run takes milliseconds, once its kernels are compiled */
} app_workload;

struct app_run {
    bench_session *session;
    bench_place place;
    const app_workload *workload;

    double seconds;
    uint64_t checksum;
};

app_run_function run_heat, run_particles, run_patterns;

/* The hand-written heat: on the CPU or one stream of the GPU, and as a CUDA graph. */
app_run_function run_plain_heat, run_heat_graph;

/* A context for an app on one place. Its user calls app_finish(), and releases its report. */
sw_status app_run_scope(bench_session *session, bench_place place, app_context *scope);

/* The microseconds of a step under `auto`, graded against the faster side's. */
bench_result app_run_graded_auto(const double times[PLACE_COUNT], bool verified);

#endif
