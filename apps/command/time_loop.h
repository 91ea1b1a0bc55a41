/* A simulation's steps: recorded once and replayed, or submitted one by one. */
#ifndef SW_APPS_TIME_LOOP_H
#define SW_APPS_TIME_LOOP_H

#include "apps/command/app.h"

/* Submits a part of a step, which may depend on `step` only through its parity and its values. */
typedef sw_status time_loop_part(const void *simulation, sw_queue *queue, size_t step, const void *values);

enum {
    /* Steps in a recording. It is even, so that a step can swap two buffers, and more than two spread a
     * task's cost more thinly. */
    TIME_LOOP_STEPS = 4
};

typedef struct time_loop {
    sw_queue *queue;
    bool replay;
    const void *simulation;
    /* A migration between ranks cannot be recorded, so a step comes in two halves with its messages in
     * between. */
    time_loop_part *first_half, *messages, *second_half;
    /* Writes the `values_size` bytes that change from step to step. May be NULL. */
    void (*get_values)(const void *simulation, size_t step, void *values);
    size_t values_size;

    /* The loop's own. */
    size_t step; /* how many have been submitted */
    char *values;
    sw_graph *graph;                      /* whole steps, for a lone process */
    sw_graph *halves[TIME_LOOP_STEPS][2]; /* for a rank among others */
} time_loop;

/* Compiles the kernels. Records the steps, if the loop is to replay them. */
sw_status time_loop_prepare(time_loop *loop, app_context *context);

/* Submits `steps` more steps, and does not wait for them. */
sw_status time_loop_advance(time_loop *loop, size_t steps);

/* Runs `steps` steps to their end, with progress on a terminal, and reports their time. */
sw_status time_loop_run(time_loop *loop, app_context *context, size_t steps);

#endif
