/* How a loop's positions map to its indexes. This header is C and NVRTC source alike. */
#ifndef SW_CODELETS_LOOP_SHAPE_H
#define SW_CODELETS_LOOP_SHAPE_H

#include "codelets/base/step.h"

/* Positions run along a row, then through the rows of a plane. A loop of lower rank has zeros for the parts
 * that it lacks. */
typedef struct sw_loop_shape {
    int64_t first_plane;
    int64_t first_row;
    int64_t first_column;
    uint64_t rows;    /* in a plane */
    uint64_t columns; /* in a row */
} sw_loop_shape;

/* How a launch shares a loop out. */
typedef struct sw_loop_launch {
    /* A GPU has no instruction that divides, so these are (2^64 - 1) / rows and / columns. */
    uint64_t rows_inverse;
    uint64_t columns_inverse;
    uint32_t *block_count; /* for a loop with reductions; it starts as 0, and ends so */
    uint32_t values_at;    /* the kernel's, from the step's start */
    uint32_t is_unrolled;  /* a loop with no reduction gives a thread several iterations at once */
} sw_loop_launch;

enum {
    SW_LOOP_MOST_WARPS = 8, /* in a block of a loop with reductions */
    /* One block joins the results of this many, while the rest of the GPU waits. */
    SW_LOOP_MOST_REDUCING_BLOCKS = 2048,
    /* Its scratch memory has room for `block_count`, and from this byte on the results of its blocks. Exact
     * sums come before all that, laid out alike. */
    SW_LOOP_RESULTS_AT = 16
};

#endif
