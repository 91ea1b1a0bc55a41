/* Running a batch on a CPU. */
#ifndef SW_BATCH_CPU_H
#define SW_BATCH_CPU_H

#include "codelets/batch/batch.h"

typedef struct sw_cpu_executor {
    const sw_cores *cores;
    int most;          /* threads that a step may ask for */
    int usual;         /* and that it gets otherwise */
    int model_threads; /* for which its times are learnt, or 0 if they are not */
} sw_cpu_executor;

/* Runs steps until the batch is closed and has none left. The calling thread leads the team. */
void sw_batch_run_on_cpu(sw_batch *batch, const sw_cpu_executor *cpu);

#endif
