/* How a loop's positions map to its indexes. This header is C and NVRTC source alike. */
#ifndef SW_CODELETS_LOOP_SHAPE_H
#define SW_CODELETS_LOOP_SHAPE_H

#include "codelets/core/step.h"

/* Positions run along a row, then through the rows of a plane. A loop of lower rank has zeros for the parts
 * that it lacks. */
typedef struct sw_loop_shape {
    int64_t first_plane;
    int64_t first_row;
    int64_t first_column;
    uint64_t rows;    /* in a plane */
    uint64_t columns; /* in a row */
} sw_loop_shape;

#endif
