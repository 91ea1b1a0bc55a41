/* The problem of `starweave hydro`: Sod's shock tube along the diagonal of a unit square with reflecting
 * walls. The gas starts at rest, dense below the line x + y = 1 and thin above it. */
#ifndef SW_APPS_HYDRO_MODEL_H
#define SW_APPS_HYDRO_MODEL_H

#define HYDRO_GAMMA 1.4
#define HYDRO_COURANT 0.45

/* The share of cell (i, j) that lies below the line, in a grid of n x n. */
#define HYDRO_DENSE_SHARE(i, j, n) ((i) + (j) < (n)-1 ? 1.0 : (i) + (j) == (n)-1 ? 0.5 : 0.0)
#define HYDRO_FIRST_DENSITY(share) (0.125 + 0.875 * (share))
#define HYDRO_FIRST_ENERGY(share) ((0.1 + 0.9 * (share)) / (HYDRO_GAMMA - 1))

#endif
