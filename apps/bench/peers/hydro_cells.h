/* One iteration of each loop of the hand-written hydro, for OpenMP and CUDA. Axis 0 runs along a row. */
#ifndef SW_BENCH_PEERS_HYDRO_CELLS_H
#define SW_BENCH_PEERS_HYDRO_CELLS_H

#include "apps/bench/peers/solvers.h"
#include "apps/hydro/model.h"

#include <math.h>

BENCH_INLINE int32_t hydro_stride(const peer_hydro *h, int axis)
{
    return axis ? h->pitch : 1;
}

/* Fills the ghost at one end of a line. */
BENCH_INLINE void hydro_reflect(const peer_hydro *h, int axis, int32_t line, bool upper)
{
    const int32_t stride = hydro_stride(h, axis);
    const int32_t inner = line * hydro_stride(h, !axis) + (upper ? h->n - 1 : 0) * stride;
    const int32_t ghost = upper ? inner + stride : inner - stride;
    const double held[] = {h->density[inner], h->momentum[axis][inner], h->momentum[!axis][inner],
                           h->energy[inner]};
    h->density[ghost] = held[0];
    h->momentum[axis][ghost] = -held[1];
    h->momentum[!axis][ghost] = held[2];
    h->energy[ghost] = held[3];
}

BENCH_INLINE void hydro_gas_law(const peer_hydro *h, int axis, int64_t at)
{
    const double volume = 1 / h->density[at];
    const double along = h->momentum[axis][at];
    const double across = h->momentum[!axis][at];
    const double p = (HYDRO_GAMMA - 1) * (h->energy[at] - 0.5 * volume * (along * along + across * across));
    h->velocity[at] = along * volume;
    h->pressure[at] = p;
    h->sound[at] = sqrt(HYDRO_GAMMA * p * volume);
}

/* A signal's speed, when `velocity` is that along axis 0. Its maximum gives the time step with one division.
 */
BENCH_INLINE double hydro_speed(const peer_hydro *h, int64_t at)
{
    const double u = fabs(h->velocity[at]);
    const double v = fabs(h->momentum[1][at] / h->density[at]);
    return h->sound[at] + (u > v ? u : v);
}

BENCH_INLINE void hydro_face(const peer_hydro *h, int axis, int64_t at)
{
    const int64_t before = at - hydro_stride(h, axis);
    const double z[] = {h->density[before] * h->sound[before], h->density[at] * h->sound[at]};
    const double u[] = {h->velocity[before], h->velocity[at]};
    const double p[] = {h->pressure[before], h->pressure[at]};
    const double weight = 1 / (z[0] + z[1]);
    h->face_velocity[at] = (z[0] * u[0] + z[1] * u[1] + (p[0] - p[1])) * weight;
    h->face_pressure[at] = (z[1] * p[0] + z[0] * p[1] + z[0] * z[1] * (u[0] - u[1])) * weight;
}

/* It weighs both cells instead of choosing, so that no load waits for another and a CPU needs no gather. */
BENCH_INLINE double hydro_carried(const double *field, int64_t before, int64_t at, double u)
{
    const double forward = 0.5 * (u + fabs(u));
    return forward * field[before] + (u - forward) * field[at];
}

BENCH_INLINE void hydro_flux(const peer_hydro *h, int axis, int64_t at)
{
    const int64_t before = at - hydro_stride(h, axis);
    const double u = h->face_velocity[at];
    const double p = h->face_pressure[at];
    const double mass = hydro_carried(h->density, before, at, u);
    const double along = hydro_carried(h->momentum[axis], before, at, u) + p;
    const double across = hydro_carried(h->momentum[!axis], before, at, u);
    const double energy = hydro_carried(h->energy, before, at, u) + p * u;
    h->flux[0][at] = mass;
    h->flux[1][at] = along;
    h->flux[2][at] = across;
    h->flux[3][at] = energy;
}

/* `ratio` is the time step over a cell's width. */
BENCH_INLINE void hydro_update(const peer_hydro *h, int axis, int64_t at, double ratio)
{
    const int64_t after = at + hydro_stride(h, axis);
    const double mass = h->density[at] - ratio * (h->flux[0][after] - h->flux[0][at]);
    const double along = h->momentum[axis][at] - ratio * (h->flux[1][after] - h->flux[1][at]);
    const double across = h->momentum[!axis][at] - ratio * (h->flux[2][after] - h->flux[2][at]);
    const double energy = h->energy[at] - ratio * (h->flux[3][after] - h->flux[3][at]);
    h->density[at] = mass;
    h->momentum[axis][at] = along;
    h->momentum[!axis][at] = across;
    h->energy[at] = energy;
}

#endif
