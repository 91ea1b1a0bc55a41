/* Molecular dynamics of a crystal with the solver's size in unit cells along a side. The monitor is the
 * kinetic energy. */
#ifndef SW_APPS_MD_SIMULATION_H
#define SW_APPS_MD_SIMULATION_H

#include "apps/command/solver.h"
#include "apps/md/slab.h"

typedef struct md_state {
    md_box box;
    sw_array *positions, *velocities, *forces;
    sw_array *bins, *order, *sorted,
        *bin_starts;               /* the atoms' bins, and their numbers and positions by bin */
    sw_array *counts, *neighbours; /* each atom has room for MD_MOST_NEIGHBOURS, in a row */
    sw_array *kinetic, *potential; /* scalars */
    double kinetic_on_host;
    md_slab slab;   /* among several ranks */
    sw_array *seen; /* the positions, and then those of any ghosts */
} md_state;

extern const solver_method md_method;

/* Gives the potential energy, with the potential shifted to 0 at the cutoff. */
sw_status md_read_potential(solver *s, double *energy);

/* Leaves rank 0 with all the velocities, in the atoms' first order. No step may follow. */
sw_status md_collect(solver *s);

#endif
