/* A gather as a plain StarPU task on three vectors, with no performance model. */
#ifndef SW_BENCH_PEERS_RAW_STARPU_H
#define SW_BENCH_PEERS_RAW_STARPU_H

#include "apps/bench/side.h"

#include <starweave.h>

typedef struct raw_gather raw_gather;

/* The tasks run on the workers of `any`'s runner. `device` is the GPU that has the data, or -1 for the CPU.
 * These three give the cause of a failure, or NULL. */
const char *raw_gather_open(sw_array *any, int device, const bench_problem *problem, raw_gather **gather);
const char *raw_gather_submit(const raw_gather *gather);
const char *raw_gather_wait(void);

void raw_gather_close(raw_gather *gather);

#endif
