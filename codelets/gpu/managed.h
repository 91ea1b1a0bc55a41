/* Moving the pages of managed memory that arrays use in place, ahead of the faults that would move them. */
#ifndef SW_GPU_MANAGED_H
#define SW_GPU_MANAGED_H

#include "codelets/gpu/driver.h"
#include "codelets/gpu/gpu.h"

#include <stdatomic.h>

/* A place is a GPU's number, or one of these. */
enum {
    SW_PLACE_HOST = -1,
    SW_PLACE_UNKNOWN = -2
};

/* Zeros for any other array. */
typedef struct sw_managed {
    void *data;
    int device;        /* that it was allocated on */
    bool follows_work; /* it is prefetched for every task and acquire */
    atomic_int place;  /* of the latest prefetch */
} sw_managed;

/* The place of a StarPU memory node. */
int sw_node_place(unsigned node);

/* Brings the first `bytes` to where work is about to run, unless that is where they were last brought. For a
 * GPU it uses `stream`, and for the host it waits. A failure only leaves the pages to fault. */
void sw_managed_follow(sw_managed *managed, size_t bytes, int place, sw_stream stream);

#endif
