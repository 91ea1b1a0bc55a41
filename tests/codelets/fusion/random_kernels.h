/* Kernels from the seeded generator, whose subscripts try to mislead the analysis. None races with itself. */
#ifndef SW_TESTS_RANDOM_KERNELS_H
#define SW_TESTS_RANDOM_KERNELS_H

#include "tests/support/harness.h"

/* It takes the arrays of doubles `y`, `a` and `b`, then `trigger`, a double, and perhaps a result. One that
 * can fail does so at the position in `trigger[0]`. One of rank 2 reaches a cell beyond its range at most. */
typedef struct random_kernel {
    const sw_kernel *kernel;
    bool writes;  /* or else it only reads `y` */
    bool updates; /* `y` is an SW_INOUT */
    bool reduces; /* into a double */
    bool can_fail;
} random_kernel;

/* Only a GPU's own kernels may be let to stray beyond an array. */
random_kernel random_kernel_create(int rank, bool may_stray);

#endif
