/* The loops of a hydro step: first-order finite volumes, one axis after the other. An acoustic Riemann solver
 * gives each face a velocity and a pressure, and that velocity carries the gas from the upwind cell.
 * `along` and `across` are the momenta along the axis of the sweep and across it. */
#ifndef SW_APPS_HYDRO_KERNELS_H
#define SW_APPS_HYDRO_KERNELS_H

#include "apps/hydro/model.h"

#include <math.h>
#include <starweave.h>

// clang-format off
SW_PREAMBLE(transport,
    /* It has no branch, so that a CPU can use its vector instructions. */
    static inline double carried(double u, double before, double after)
    {
        const double forward = 0.5 * (u + fabs(u));
        return forward * before + (u - forward) * after;
    }
);

/* The four conserved fields, as parameters. */
#define GAS(access)                                                                                          \
    access(double, density), access(double, along), access(double, across), access(double, energy)
#define FLUXES(access)                                                                                       \
    access(double, density_flux), access(double, along_flux), access(double, across_flux),                   \
    access(double, energy_flux)

SW_KERNEL_2D(fill_tube, (GAS(SW_OUT), SW_VALUE(int64_t, n)),
{
    const double share = HYDRO_DENSE_SHARE(i, j, n);
    SW_AT(density, i, j) = HYDRO_FIRST_DENSITY(share);
    SW_AT(along, i, j) = 0;
    SW_AT(across, i, j) = 0;
    SW_AT(energy, i, j) = HYDRO_FIRST_ENERGY(share);
});

SW_KERNEL_2D(gas_law, (SW_OUT(double, velocity), SW_OUT(double, pressure), SW_OUT(double, sound), GAS(SW_IN)),
{
    const double volume = 1 / SW_AT(density, i, j);
    const double m = SW_AT(along, i, j);
    const double w = SW_AT(across, i, j);
    const double p = (HYDRO_GAMMA - 1) * (SW_AT(energy, i, j) - 0.5 * volume * (m * m + w * w));
    SW_AT(velocity, i, j) = m * volume;
    SW_AT(pressure, i, j) = p;
    SW_AT(sound, i, j) = sqrt(HYDRO_GAMMA * p * volume);
});

SW_KERNEL_2D(limit_time_step,
             (SW_REDUCE(double, ratio, SW_MIN), SW_IN(double, density), SW_IN(double, along),
              SW_IN(double, across), SW_IN(double, sound)),
{
    const double m = fabs(SW_AT(along, i, j));
    const double w = fabs(SW_AT(across, i, j));
    const double rho = SW_AT(density, i, j);
    ratio = HYDRO_COURANT * rho / (rho * SW_AT(sound, i, j) + (m > w ? m : w));
});

SW_KERNEL(tick, (SW_INOUT(double, elapsed), SW_IN(double, ratio), SW_VALUE(int64_t, n)),
          { elapsed[i] += ratio[i] / (double)n; });

/* The ghost at (gi, gj) takes the mirror image of the cell at (ci, cj). */
#define MIRROR(gi, gj, ci, cj)                                                                               \
    SW_AT(density, gi, gj) = SW_AT(density, ci, cj);                                                         \
    SW_AT(along, gi, gj) = -SW_AT(along, ci, cj);                                                            \
    SW_AT(across, gi, gj) = SW_AT(across, ci, cj);                                                           \
    SW_AT(energy, gi, gj) = SW_AT(energy, ci, cj)

SW_KERNEL(walls_x, (GAS(SW_INOUT), SW_VALUE(int64_t, begin), SW_VALUE(int64_t, end)),
          { MIRROR(i, begin - 1, i, begin); MIRROR(i, end, i, end - 1); });
SW_KERNEL(walls_y, (GAS(SW_INOUT), SW_VALUE(int64_t, begin), SW_VALUE(int64_t, end)),
          { MIRROR(begin - 1, i, begin, i); MIRROR(end, i, end - 1, i); });

/* The kernels for the axis on which the next cell is at (i + di, j + dj). */
#define SWEEP(axis, di, dj)                                                                                  \
    SW_KERNEL_2D(faces_##axis,                                                                               \
                 (SW_OUT(double, face_velocity), SW_OUT(double, face_pressure), SW_IN(double, density),      \
                  SW_IN(double, velocity), SW_IN(double, pressure), SW_IN(double, sound)),                   \
    {                                                                                                        \
        const double z0 = SW_AT(density, i - di, j - dj) * SW_AT(sound, i - di, j - dj);                     \
        const double z1 = SW_AT(density, i, j) * SW_AT(sound, i, j);                                         \
        const double u0 = SW_AT(velocity, i - di, j - dj);                                                   \
        const double u1 = SW_AT(velocity, i, j);                                                             \
        const double p0 = SW_AT(pressure, i - di, j - dj);                                                   \
        const double p1 = SW_AT(pressure, i, j);                                                             \
        const double weight = 1 / (z0 + z1);                                                                 \
        SW_AT(face_velocity, i, j) = (z0 * u0 + z1 * u1 + (p0 - p1)) * weight;                               \
        SW_AT(face_pressure, i, j) = (z1 * p0 + z0 * p1 + z0 * z1 * (u0 - u1)) * weight;                     \
    });                                                                                                      \
                                                                                                             \
    SW_KERNEL_2D(fluxes_##axis,                                                                              \
                 (SW_USES(transport), FLUXES(SW_OUT), GAS(SW_IN), SW_IN(double, face_velocity),              \
                  SW_IN(double, face_pressure)),                                                             \
    {                                                                                                        \
        const double u = SW_AT(face_velocity, i, j);                                                         \
        const double p = SW_AT(face_pressure, i, j);                                                         \
        SW_AT(density_flux, i, j) = carried(u, SW_AT(density, i - di, j - dj), SW_AT(density, i, j));        \
        SW_AT(along_flux, i, j) = carried(u, SW_AT(along, i - di, j - dj), SW_AT(along, i, j)) + p;          \
        SW_AT(across_flux, i, j) = carried(u, SW_AT(across, i - di, j - dj), SW_AT(across, i, j));           \
        SW_AT(energy_flux, i, j) = carried(u, SW_AT(energy, i - di, j - dj), SW_AT(energy, i, j)) + p * u;   \
    });                                                                                                      \
                                                                                                             \
    SW_KERNEL_2D(update_##axis, (GAS(SW_INOUT), FLUXES(SW_IN), SW_IN(double, ratio)),                        \
    {                                                                                                        \
        const double r = ratio[0];                                                                           \
        SW_AT(density, i, j) -= r * (SW_AT(density_flux, i + di, j + dj) - SW_AT(density_flux, i, j));       \
        SW_AT(along, i, j) -= r * (SW_AT(along_flux, i + di, j + dj) - SW_AT(along_flux, i, j));             \
        SW_AT(across, i, j) -= r * (SW_AT(across_flux, i + di, j + dj) - SW_AT(across_flux, i, j));          \
        SW_AT(energy, i, j) -= r * (SW_AT(energy_flux, i + di, j + dj) - SW_AT(energy_flux, i, j));          \
    })

SWEEP(x, 0, 1);
SWEEP(y, 1, 0);
// clang-format on

#endif
