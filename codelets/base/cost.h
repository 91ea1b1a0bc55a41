/* The cost model: an estimate from bytes moved, which needs no calibration, corrected by measurements. */
#ifndef SW_BASE_COST_H
#define SW_BASE_COST_H

#include "codelets/base/launch.h"

#include <stdatomic.h>

enum {
    SW_MODEL_SIZES = 48
};

/* What has been learnt of one kind of work, on one side and at one size. Zeros mean nothing yet. These are
 * hints, so threads may overwrite each other's. */
typedef struct sw_timings {
    /* Measured time over estimated time. */
    _Atomic float correction;
    _Atomic float least; /* that the correction has been */
    _Atomic float latest;
    /* Microseconds that this side might have saved since it last ran, were it as fast as it could be. */
    _Atomic float forgone;
    _Atomic uint8_t alike;      /* the latest runs, in a row, that agree with each other */
    _Atomic uint8_t retries;    /* since the last that found it faster */
    _Atomic uint8_t to_place;   /* tasks of the latest retry */
    _Atomic uint8_t to_measure; /* and their runs */
} sw_timings;

typedef struct sw_model {
    bool work_is_time; /* its work is a first estimate in microseconds, not bytes */
    sw_timings timings[SW_SIDE_COUNT][SW_MODEL_SIZES]; /* by the power of two of the work */
} sw_model;

/* Microseconds that `work` bytes are expected to take; `threads` counts on the CPU only. */
double sw_model_predict(const sw_model *model, sw_side side, int threads, double work);

/* The same if its slow runs were accidents: the least of the first estimate and every prediction since. */
double sw_model_best_case(const sw_model *model, sw_side side, int threads, double work);

/* Whether work of about that size has been timed on either side. Until then it may take any time. */
bool sw_model_is_measured(const sw_model *model, double work);

/* The microseconds of a task that is about to be kept off a side. */
typedef struct sw_choice {
    double chosen;    /* expected where it is to run */
    double expected;  /* on the side that has lost */
    double best_case; /* there */
    double transfers; /* there and back */
} sw_choice;

/* Whether the task should go to the side that has lost after all, to measure it again. */
bool sw_model_retries(sw_model *model, sw_side lost, double work, const sw_choice *choice);

/* Microseconds that a GPU takes to start from idle and to be seen to have ended, beyond its steps' own. */
static const double sw_gpu_latency = 7;

/* How every timing is learnt. One slow run may be a page fault's or a module load's, so it counts only as far
 * as the one before confirms it. `latest` keeps that one, and starts as 0. */
static inline float sw_timing_confirm(_Atomic float *latest, float measured)
{
    const float before = atomic_load_explicit(latest, memory_order_relaxed);
    atomic_store_explicit(latest, measured, memory_order_relaxed);
    return before > 0 && before < measured ? before : measured;
}

void sw_model_learn(sw_model *model, sw_side side, int threads, double work, double microseconds);

/* The threads of the running engine's largest team. */
extern int sw_widest_team;

#endif
