/* Loops whose body is a Fortran procedure. kernels.f90 has the other side of these declarations. */
#ifndef SW_BINDINGS_FORTRAN_PROCEDURE_H
#define SW_BINDINGS_FORTRAN_PROCEDURE_H

#include "lib/bindings/fortran/kernel.h"

/* The iterations of one call of the procedure: the fastest index first, and both bounds included. */
typedef struct sw_tile {
    int64_t lower[3];
    int64_t upper[3];
    int64_t position; /* of the first */
    const sw_binding *bindings;
    const struct sw_typed_procedure *procedure;
} sw_tile;

/* Calls a procedure, which only Fortran can. */
typedef void sw_tile_runner(void (*body)(void), const sw_tile *tile);

sw_status sw_fortran_procedure_create(const char *name, const char *clauses, void (*body)(void),
                                      sw_tile_runner *run, const sw_kernel **kernel);

/* The rest is for a running procedure, and fails its operation instead of returning if the request is wrong.
 * Arguments count from 1. */

/* Gives an argument's address and bounds for a pointer of that rank, whose elements are `parts` scalars. Rank
 * 0 is the first item. */
void *sw_fortran_tile_bounds(const sw_tile *tile, int number, sw_scalar scalar, size_t parts, int rank,
                             int64_t *lower, int64_t *extents);

sw_span sw_fortran_tile_span(const sw_tile *tile, int number);

_Noreturn void sw_fortran_tile_fail(const char *cause);

#endif
