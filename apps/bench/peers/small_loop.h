/* The loop y[i] += x[i] of the small-loop rows, as other programs would run it. This header is C and C++
 * alike. */
#ifndef SW_BENCH_PEERS_SMALL_LOOP_H
#define SW_BENCH_PEERS_SMALL_LOOP_H

#include "apps/bench/side.h"

SW_BEGIN_DECLS

typedef struct small_loop {
    double *y, *x; /* in one side's memory */
    size_t count;
    int in_graph; /* loops that one submission launches as a graph, or 0 to submit one by itself */
    void *state;  /* the peer's */
} small_loop;

typedef struct small_peer {
    const char *name;
    void (*open)(small_loop *loop); /* may be NULL, as may `close` */
    void (*submit)(const small_loop *loop);
    /* Gives the cause of any failure so far, or NULL. */
    const char *(*wait)(const small_loop *loop);
    /* Leaves the result in `y`. */
    void (*close)(small_loop *loop);
} small_peer;

/* On the calling thread. */
extern const small_peer small_direct;
/* Tasks on a CPU worker of a runner that keeps its workers awake for other programs' tasks. */
extern const small_peer small_starpu;
/* In a build with CUDA, and with CUDASTF. */
extern const small_peer small_launches, small_cuda_graph, small_cudastf;

SW_END_DECLS
#endif
