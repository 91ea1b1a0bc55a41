/* What the rows of one run share: the runner, both sides, and buffers that keep their inputs. */
#ifndef SW_BENCH_SESSION_H
#define SW_BENCH_SESSION_H

#include "apps/bench/side.h"
#include "apps/command/app.h"

typedef enum bench_place {
    PLACE_CPU,
    PLACE_GPU,
    PLACE_AUTO, /* both sides, with the scheduler choosing */
    PLACE_COUNT
} bench_place;

typedef enum bench_slot {
    SLOT_DST,
    SLOT_SECOND_DST,
    SLOT_SRC,
    SLOT_SECOND_SRC,
    SLOT_PAIRS,
    SLOT_COUNT
} bench_slot;

enum {
    BENCH_SIDES = PLACE_AUTO,
    BENCH_MOST_ARRAYS = 256,
    BENCH_MOST_QUEUES = 8,
    /* Every buffer has this many bytes more than were asked for, filled like the rest. */
    BENCH_SLACK = 64
};

typedef struct bench_buffer {
    void *data;
    size_t bytes;
    bench_recipe holds;
} bench_buffer;

/* What one pending operation costs, which two rows report. */
typedef struct bench_pending {
    double microseconds;
    double bytes;
} bench_pending;

typedef struct bench_session {
    app_context *app;
    size_t rounds;
    bool full;
    bool cold;
    size_t submissions;

    int threads;
    int device;                     /* -1 without a GPU */
    const char *lacks[PLACE_COUNT]; /* why a place cannot be measured, or NULL */
    const char *skipped;            /* see bench_skip() */

    sw_runner_info runner;
    char scheduler[64];
    double start_seconds;
    const bench_side *sides[BENCH_SIDES];
    bench_buffer buffers[BENCH_SIDES][SLOT_COUNT];
    bench_pending pending[2]; /* among few, and among ten times as many */
    bool pending_verified;
    sw_array *arrays[BENCH_MOST_ARRAYS];
    size_t array_count;
    sw_queue *queues[BENCH_MOST_QUEUES];
    size_t queue_count;
    sw_graph *graph;
} bench_session;

const char *bench_place_name(bench_place place);

/* Starts the runner, and finds out what this machine has. */
sw_status bench_open(bench_session *session);
void bench_close(bench_session *session);

/* Return this from a row that cannot be measured here. `reason` must outlive the row. */
sw_status bench_skip(bench_session *session, const char *reason);

/* Turns what a side's open, finish or yield gave into a status. */
sw_status bench_check(const char *failure);

/* Destroys the runner, so that the next use starts a new one. */
sw_status bench_stop_runner(bench_session *session);

/* A queue that is kept on a place, for the current row. */
sw_status bench_queue(bench_session *session, bench_place place, sw_queue **queue);
sw_status bench_sequential_queue(bench_session *session, sw_queue **queue);

/* An array for the current row. It wraps `data`, or is a created one if that is NULL. */
sw_status bench_array(bench_session *session, void *data, sw_scalar scalar, size_t width, size_t length,
                      sw_array **array);

/* Starts recording the row's one graph. */
sw_status bench_graph(bench_session *session, sw_queue *queue, sw_graph **graph);

/* Destroys the row's graph, queues and arrays, which brings results home. */
sw_status bench_destroy_objects(bench_session *session);

/* Workers spin for a few milliseconds after their last task, on cores that the baselines use. */
void bench_let_workers_rest(void);

/* Both of the above. */
sw_status bench_tidy(bench_session *session);

/* A buffer of poison, so that a result left by earlier work cannot pass for a new one. */
sw_status bench_output(bench_session *session, bench_place side, bench_slot slot, size_t bytes, void **data);

/* A buffer of `bytes` bytes of data, or of the indexes that a recipe describes. Do not write to it. */
sw_status bench_data(bench_session *session, bench_place side, bench_slot slot, bench_input input,
                     size_t bytes, void **data);
sw_status bench_indexes(bench_session *session, bench_place side, bench_slot slot, bench_recipe recipe,
                        void **data);

/* Copies within a side's memory, or between it and the host's, and waits. */
sw_status bench_move(const bench_session *session, bench_place side, void *dst, const void *src,
                     size_t bytes);

/* Skips the row unless the host has room for this many more bytes. */
sw_status bench_need_host_memory(bench_session *session, size_t bytes);

#endif
