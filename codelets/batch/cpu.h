/* Running a batch on a CPU. */
#ifndef SW_BATCH_CPU_H
#define SW_BATCH_CPU_H

#include "codelets/batch/batch.h"

typedef struct sw_cpu_executor {
    const sw_cores *cores;
    int most;            /* threads that a step may ask for */
    int usual;           /* and that it gets otherwise */
    int model_threads;   /* for which its times are learnt, or 0 if they are not */
    sw_repeats *repeats; /* or NULL, and then nothing is fused */
} sw_cpu_executor;

/* For the batches that one thread at a time runs. NULL without memory. */
sw_repeats *sw_cpu_repeats_create(void);

/* Runs steps until the batch is closed and has none left. The calling thread leads the team. */
void sw_batch_run_on_cpu(sw_batch *batch, const sw_cpu_executor *cpu);

#endif
