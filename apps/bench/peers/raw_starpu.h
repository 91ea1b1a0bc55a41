/* A gather as a plain StarPU task on three vectors, with no performance model. */
#ifndef SW_BENCH_PEERS_RAW_STARPU_H
#define SW_BENCH_PEERS_RAW_STARPU_H

#include "apps/bench/side.h"

typedef struct raw_gather raw_gather;

typedef struct raw_request {
    const char *scheduler;
    int cpu_workers;
    int gpus;
    int device; /* the GPU that has the data and runs the tasks, or -1 for the CPU */
} raw_request;

/* Starts StarPU, so no runner may live. These three give the cause of a failure, or NULL. */
const char *raw_gather_open(const raw_request *request, const bench_problem *problem, raw_gather **gather);
const char *raw_gather_submit(const raw_gather *gather);
const char *raw_gather_wait(void);

void raw_gather_close(raw_gather *gather);

#endif
