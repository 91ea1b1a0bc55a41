/* A trial takes memory through five phases, from allocation to release. Each phase is timed alone. */
#ifndef SW_APPS_MEMBENCH_TRIAL_H
#define SW_APPS_MEMBENCH_TRIAL_H

#include "apps/command/app.h"

enum {
    PHASES = 5,
    /* Beside the values of sw_memory_kind: an array from sw_array_create(). */
    KIND_RUNTIME = SW_MEMORY_MANAGED + 1
};

/* What all trials share. */
typedef struct workload {
    sw_runner *runner;
    sw_queue *queue;
    int place;  /* where partial sums run: a GPU, or SW_HOST */
    int device; /* for device and managed memory */
    size_t repeats;
    size_t items;
    size_t block;
    uint64_t first; /* the input counts up from this; each repeat has its own */
    uint64_t *input;
    uint64_t *output; /* what a trial has brought back to plain host memory */
} workload;

/* One end of a copy, or the input or the output of partial sums. */
typedef struct operand {
    int kind;
    size_t items;
    void *memory;
    sw_array *array;
} operand;

typedef struct trial {
    workload *work;
    operand src;
    operand dst;
    bool plain; /* it does without the runtime */
} trial;

typedef struct phase {
    const char *name;
    sw_status (*run)(trial *);
} phase;

/* A table of trials. */
typedef struct part {
    const char *list;         /* its name in the report */
    phase phases[PHASES - 1]; /* the last is always to free everything */
    /* Outside the timing: gives the checksums of the result and of what it should be. */
    sw_status (*check)(trial *, uint64_t *found, uint64_t *expected);
} part;

const char *kind_name(int kind);

/* Why this machine has no such memory, or NULL if it has. */
const char *kind_lack(const workload *work, int kind);

sw_status operand_allocate(const workload *work, operand *wanted);
sw_status operand_wrap(const workload *work, operand *wanted, bool in_place);

/* Destroys the array, which leaves its items in the memory. */
sw_status operand_unwrap(operand *wanted);

/* Prints a part's column heads. */
void part_begin(const app_context *context, const part *table);

/* Runs a trial, and prints and reports its row under `label`. */
sw_status trial_run(app_context *context, const part *table, trial *tried, const char *label);

/* The two parts. */
sw_status time_copies(app_context *context, workload *work);
sw_status time_sums(app_context *context, workload *work);

#endif
