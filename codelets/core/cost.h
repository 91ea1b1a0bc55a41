/* The cost model: an estimate from bytes moved, which needs no calibration, corrected by measurements. */
#ifndef SW_CORE_COST_H
#define SW_CORE_COST_H

#include "codelets/core/launch.h"

enum {
    SW_MODEL_SIZES = 48
};

/* What has been learnt of one kind of work. Zeros mean nothing yet. */
typedef struct sw_model {
    /* Measured time over estimated time, by the power of two of the work. */
    _Atomic float correction[SW_SIDE_COUNT][SW_MODEL_SIZES];
    _Atomic float latest[SW_SIDE_COUNT][SW_MODEL_SIZES];
    bool work_is_time; /* as for a group: the work is an estimate in microseconds, not bytes */
} sw_model;

/* Microseconds that `work` bytes are expected to take; `threads` counts on the CPU only. */
double sw_model_predict(const sw_model *model, sw_side side, int threads, double work);

/* The first estimate for a GPU, without the cost of a launch. */
double sw_gpu_streaming_time(double work);

void sw_model_learn(sw_model *model, sw_side side, int threads, double work, double microseconds);

#endif
