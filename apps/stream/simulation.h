/* Five loops over three arrays with the solver's size as their length. The monitor is the dot product. */
#ifndef SW_APPS_STREAM_SIMULATION_H
#define SW_APPS_STREAM_SIMULATION_H

#include "apps/command/solver.h"

typedef enum stream_loop {
    STREAM_COPY,
    STREAM_SCALE,
    STREAM_ADD,
    STREAM_TRIAD,
    STREAM_DOT,
    STREAM_LOOPS
} stream_loop;

typedef struct stream_state {
    sw_array *a, *b, *c, *product;
    double product_on_host;
} stream_state;

extern const solver_method stream_method;

sw_status stream_submit(const solver *s, stream_loop loop);

#endif
