/* Euler's equations on a square grid whose side is the solver's size. The monitor is the time. */
#ifndef SW_APPS_HYDRO_SIMULATION_H
#define SW_APPS_HYDRO_SIMULATION_H

#include "apps/command/ranks.h"
#include "apps/command/solver.h"

/* All but the scalars have one shape: this rank's rows of cells, in a frame of ghosts. Face (i, j) lies
 * before cell (i, j).
 */
typedef struct hydro_state {
    sw_array *density, *momentum[2], *energy; /* momentum[0] is along x, which is along j */
    sw_array *velocity, *pressure, *sound;
    sw_array *face_velocity, *face_pressure, *flux[4];
    sw_array *ratio, *time; /* scalars; the first is the time step over a cell's width */
    double time_on_host;
    sw_range cells;
    ranks_halo *halo;
} hydro_state;

extern const solver_method hydro_method;

#endif
