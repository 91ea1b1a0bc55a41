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

/* A place in a shape, counted from its first. */
typedef struct sw_loop_point {
    uint64_t plane;
    uint64_t row;
    uint64_t column;
} sw_loop_point;

/* For a position below 2^32 - 1, since a GPU divides those several times as fast. */
SW_INLINE sw_loop_point sw_loop_point_at(const sw_loop_shape *shape, int rank, uint32_t position)
{
    const uint32_t most = ~0U;
    const uint32_t columns = (uint32_t)sw_min(shape->columns, most);
    const uint32_t rows = (uint32_t)sw_min(shape->rows, most);
    const uint32_t row = rank > 1 ? position / columns : 0;
    const uint32_t plane = rank > 2 ? row / rows : 0;
    const sw_loop_point point = {plane, row - plane * rows, position - row * columns};
    return point;
}

#endif
