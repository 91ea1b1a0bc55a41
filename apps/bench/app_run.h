/* One timed run of a sample app, from fresh arrays to a checksum. */
#ifndef SW_BENCH_APP_RUN_H
#define SW_BENCH_APP_RUN_H

#include "apps/bench/session.h"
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

/* The hand-written heat, on the CPU or the GPU. */
app_run_function run_plain_heat;

#endif
