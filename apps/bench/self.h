/* Measuring one row in a process of its own, for what only a new process shows. */
#ifndef SW_BENCH_SELF_H
#define SW_BENCH_SELF_H

#include "apps/bench/session.h"

typedef struct bench_self_request {
    const char *row;
    bench_place place;
    size_t size;
    bool cold; /* as on a machine where neither Starweave nor StarPU has run before */
} bench_self_request;

typedef struct bench_self_report {
    double start_seconds; /* that creating its first runner took */
    double value;
    double baseline;
    bool verified;
} bench_self_report;

/* Stops this process's runner first. */
sw_status bench_run_self(bench_session *session, const bench_self_request *request,
                         bench_self_report *report);

#endif
