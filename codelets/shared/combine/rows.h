/* The vector loops under the CPU's reduce and scan. They work on a strip of the items' components, narrow
 * enough for everything else to live on the stack. */
#ifndef SW_COMBINE_ROWS_H
#define SW_COMBINE_ROWS_H

#include "codelets/shared/combine/combiner.h"

typedef struct sw_rows {
    const void *scalars;
    size_t count;
    size_t columns;
    size_t stride; /* scalars from one row to the next */
} sw_rows;

/* Their results are dense, and overlap no input. */
typedef struct sw_row_kernels {
    /* Combines rows 2i and 2i + 1 into result i. A last odd row is a result alone. */
    void (*fold)(const sw_combiner *combiner, void *results, sw_rows rows);
    /* Given what comes before each pair of rows, gives what comes before each row, or up to and including
     * it. Tallies have none. */
    void (*spread)(const sw_combiner *combiner, void *results, const void *before, sw_rows rows,
                   bool inclusive);
    /* Combines consecutive scalars into one result: reals by the pairwise tree, and others in any order. */
    void (*line)(const sw_combiner *combiner, void *result, const void *scalars, size_t count);
} sw_row_kernels;

const sw_row_kernels *sw_row_kernels_for(const sw_combiner *combiner);

/* The same for one vector level, which rows.inc defines. */
typedef sw_row_kernels sw_row_table[SW_COMBINER_KINDS][SW_SIZE_CLASSES];
extern const sw_row_table sw_rows_portable, sw_rows_avx2, sw_rows_avx512;

#endif
