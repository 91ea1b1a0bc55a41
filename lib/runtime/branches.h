/* A branch is work that is worth a task of its own, because another worker could run it meanwhile. */
#ifndef SW_RUNTIME_BRANCHES_H
#define SW_RUNTIME_BRANCHES_H

#include "lib/runtime/steps.h"

/* Whether the steps are that large. With `suspects_guesses`, so are any that have not been timed yet. */
bool sw_steps_are_branch(const sw_steps *steps, bool suspects_guesses);

/* Microseconds on the faster of the sides that are allowed. */
static inline double sw_least_time(const sw_estimate *estimate, const sw_placement *placement)
{
    const double on_cpu = estimate->time[SW_SIDE_CPU];
    const double on_gpu = estimate->time[SW_SIDE_GPU];
    return !placement->allowed[SW_SIDE_GPU] || (placement->allowed[SW_SIDE_CPU] && on_cpu < on_gpu) ? on_cpu
                                                                                                    : on_gpu;
}

/* The most bytes of arrays in a batch of several operations, so that it fits any device beside others. */
size_t sw_batch_most_bytes(void);

enum {
    SW_BATCH_MOST_STEPS = 4096,
    SW_BATCH_MOST_ARRAYS = 256
};

static inline bool sw_placements_are_equal(const sw_placement *one, const sw_placement *other)
{
    return one->allowed[SW_SIDE_CPU] == other->allowed[SW_SIDE_CPU] &&
           one->allowed[SW_SIDE_GPU] == other->allowed[SW_SIDE_GPU];
}

#endif
