/* The operations whose throughput is measured, as Starweave runs them. */
#ifndef SW_BENCH_OPERATIONS_H
#define SW_BENCH_OPERATIONS_H

#include "apps/bench/side.h"

enum {
    BENCH_PARTS = 8
};

/* A problem's memory as arrays. */
typedef struct bench_operands {
    const bench_problem *problem;
    sw_queue *queue;
    sw_array *dst;
    sw_array *second_dst;
    sw_array *src;
    sw_array *second_src;
    /* Over several arrays: the one that indexes point into, cut up. `second_src` then holds pairs. */
    sw_array *parts[BENCH_PARTS];
} bench_operands;

/* How many items of `dst` hold the result. */
typedef enum bench_yield {
    YIELDS_COUNT,
    YIELDS_ALL, /* it keeps its length, which is greater if the indexes have gaps */
    YIELDS_KEPT,
    YIELDS_ONE
} bench_yield;

typedef struct bench_operation {
    bench_job job; /* of the peer that must give the same result */
    bench_yield yield;
    sw_status (*submit)(const bench_operands *operands);
    sw_status (*submit_parts)(const bench_operands *operands);
} bench_operation;

extern const bench_operation bench_copy, bench_fill, bench_gather, bench_scatter, bench_filter,
    bench_filter_flagged, bench_partition, bench_scan, bench_scan_fast, bench_reduce, bench_reduce_fast,
    bench_reduce_exactly, bench_sort, bench_sort_pairs, bench_loop, bench_triad, bench_dot, bench_predicate;

#endif
