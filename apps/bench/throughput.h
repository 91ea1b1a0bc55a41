/* Rows that measure one large operation's rate. */
#ifndef SW_BENCH_THROUGHPUT_H
#define SW_BENCH_THROUGHPUT_H

#include "apps/bench/operations.h"
#include "apps/bench/row.h"

typedef enum bench_baseline {
    AGAINST_NOTHING,
    AGAINST_COPY,
    AGAINST_MEMSET,
    AGAINST_PEER, /* the side's own way of doing the same job */
    AGAINST_HIGHWAY,
    AGAINST_SINGLE, /* Starweave on one array */
    AGAINST_PLAIN_SUM
} bench_baseline;

typedef struct bench_goal {
    bench_baseline baseline;
    double target;
} bench_goal;

typedef struct bench_case {
    const bench_operation *operation;
    sw_scalar scalar;
    size_t item_size;
    bench_input indexes;
    double kept;    /* the share that a filter keeps */
    bool in_parts;  /* over BENCH_PARTS arrays */
    bool unaligned; /* the destination starts one scalar into a cache line, and the source two */
    bool one_thread;
    bench_goal goals[BENCH_SIDES][MOST_COMPARISONS];
} bench_case;

/* Measures a row whose details are a bench_case. */
sw_status bench_throughput(bench_session *session, const bench_point *point, bench_result *result);

#endif
