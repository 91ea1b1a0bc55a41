/* The system that `starweave cg` solves. Each point of a cube has a row, with 26 on the diagonal and -1 for
 * each of its up to 26 neighbours. The right-hand side is made from a chosen solution. */
#ifndef SW_APPS_CG_MODEL_H
#define SW_APPS_CG_MODEL_H

#include <starweave.h>

// clang-format off
SW_PREAMBLE(cg_model,
    enum { CG_LONGEST_ROW = 27 };

    static inline double cg_solution(int32_t row)
    {
        return 1 + (double)((uint32_t)row * 2654435761U >> 24) / 256;
    }

    /* The entries in the rows before this one. Along a line, a point has three, or two at an end. */
    static inline int32_t cg_row_start(int32_t side, int32_t row)
    {
        int32_t start = 0;
        int32_t whole = 1;
        for (int axis = 0; axis < 3; axis++, row /= side, whole *= 3 * side - 2) {
            const int32_t at = row % side;
            start = start * (1 + (at > 0) + (at < side - 1)) + whole * (3 * at - (at > 0));
        }
        return row ? whole : start;
    }

    /* Writes a row's entries, and returns its right-hand side. */
    static inline double cg_write_row(int32_t side, int32_t row, int32_t *columns, double *values)
    {
        double b = 0;
        for (int32_t near = 0, k = 0; near < 27; near++) {
            const int32_t x = row % side + near % 3 - 1;
            const int32_t y = row / side % side + near / 3 % 3 - 1;
            const int32_t z = row / side / side + near / 9 - 1;
            if (x < 0 || y < 0 || z < 0 || x == side || y == side || z == side)
                continue;
            columns[k] = (z * side + y) * side + x;
            values[k] = columns[k] == row ? 26 : -1;
            b += values[k] * cg_solution(columns[k]);
            k++;
        }
        return b;
    }
);
// clang-format on

#endif
