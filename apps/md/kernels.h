/* The loops of an md step: velocity Verlet, with full neighbour lists. */
#ifndef SW_APPS_MD_KERNELS_H
#define SW_APPS_MD_KERNELS_H

#include "apps/md/model.h"

// clang-format off
SW_PREAMBLE(geometry,
    static inline double square_of(md_vector d) { return d.x * d.x + d.y * d.y + d.z * d.z; }

    static inline md_vector kicked(md_vector v, md_vector f)
    {
        const double half = 0.5 * MD_TIME_STEP;
        return (md_vector){v.x + half * f.x, v.y + half * f.y, v.z + half * f.z};
    }

    static inline double shortest(double d, md_box box)
    {
        return d - box.side * (d * box.inverse_side + MD_ROUNDER - MD_ROUNDER);
    }

    /* From the nearest image of q to p. */
    static inline md_vector between(md_point p, md_point q, md_box box)
    {
        return (md_vector){shortest(p.x - q.x, box), shortest(p.y - q.y, box), shortest(p.z - q.z, box)};
    }

    static inline double wrapped(double x, double side)
    {
        return x < 0 ? x + side : x >= side ? x - side : x;
    }

    static inline int32_t bin_of(double x, md_box box)
    {
        const int32_t bin = (int32_t)(x * box.inverse_side * box.bins);
        return bin < box.bins ? bin : box.bins - 1;
    }

    /* The bin `offset` beyond that of `*x`. Across the box's edge, it moves `*x` to the near image. */
    static inline int32_t near_bin(double *x, int32_t offset, md_box box)
    {
        const int32_t bin = bin_of(*x, box) + offset;
        const int32_t periods = bin < 0 ? -1 : bin == box.bins;
        *x -= periods * box.side;
        return bin - periods * box.bins;
    }

    static inline double pair_energy(double squared)
    {
        const double sixth = 1 / (squared * squared * squared);
        return 4 * sixth * (sixth - 1);
    }
);
#define MD_USES SW_USES(md_types), SW_USES(geometry)

SW_KERNEL(drift,
          (MD_USES, SW_INOUT(md_point, positions), SW_INOUT(md_vector, velocities), SW_IN(md_vector, forces)),
{
    const md_point p = positions[i];
    const md_vector v = kicked(velocities[i], forces[i]);
    velocities[i] = v;
    const double dt = MD_TIME_STEP;
    positions[i] = (md_point){p.x + dt * v.x, p.y + dt * v.y, p.z + dt * v.z, 0};
});

SW_KERNEL(find_forces,
          (MD_USES, SW_OUT(md_vector, forces), SW_IN(md_point, positions), SW_IN(int32_t, counts),
           SW_IN(int32_t, neighbours), SW_VALUE(md_box, box)),
{
    const md_point p = positions[i];
    double fx = 0;
    double fy = 0;
    double fz = 0;
    SW_FOR(k, i * MD_MOST_NEIGHBOURS, i * MD_MOST_NEIGHBOURS + counts[i], SW_SUM_OF(fx, fy, fz)) {
        const md_vector d = between(p, positions[neighbours[k]], box);
        const double inverse = 1 / square_of(d);
        const double sixth = inverse * inverse * inverse;
        const double strength = (square_of(d) < MD_CUTOFF * MD_CUTOFF) * 48 * sixth * (sixth - 0.5) * inverse;
        fx += strength * d.x;
        fy += strength * d.y;
        fz += strength * d.z;
    }
    forces[i] = (md_vector){fx, fy, fz};
});

SW_KERNEL(kick,
          (MD_USES, SW_REDUCE(double, kinetic, SW_SUM), SW_INOUT(md_vector, velocities),
           SW_IN(md_vector, forces)),
{
    velocities[i] = kicked(velocities[i], forces[i]);
    kinetic += 0.5 * square_of(velocities[i]);
});

SW_KERNEL(find_bins, (MD_USES, SW_OUT(int32_t, bins), SW_INOUT(md_point, positions), SW_VALUE(md_box, box)),
{
    md_point p = positions[i];
    p = (md_point){wrapped(p.x, box.side), wrapped(p.y, box.side), wrapped(p.z, box.side), 0};
    positions[i] = p;
    bins[i] = (bin_of(p.z, box) * box.bins + bin_of(p.y, box)) * box.bins + bin_of(p.x, box);
});

/* Over the bins and one more, by bisection. */
SW_KERNEL(find_bin_starts, (SW_OUT(int32_t, starts), SW_IN(int32_t, bins), SW_IN(int32_t, order)),
{
    int64_t low = 0;
    for (int64_t high = SW_LENGTH(order); low < high;) {
        const int64_t middle = (low + high) / 2;
        if (bins[order[middle]] < i)
            low = middle + 1;
        else
            high = middle;
    }
    starts[i] = (int32_t)low;
});

/* Over the atoms in the order of their bins, so that neighbouring iterations read the same candidates.
 * Ghosts have no velocities, and get empty lists. */
SW_KERNEL(list_neighbours,
          (MD_USES, SW_INOUT(int32_t, counts), SW_INOUT(int32_t, neighbours), SW_IN(md_point, sorted),
           SW_IN(int32_t, order), SW_IN(int32_t, starts), SW_IN(md_vector, velocities), SW_VALUE(md_box, box)),
{
    const int64_t first = (int64_t)order[i] * MD_MOST_NEIGHBOURS;
    int32_t count = 0;
    for (int32_t near = order[i] < SW_LENGTH(velocities) ? 0 : 27; near < 27; near++) {
        md_point p = sorted[i];
        const int32_t x = near_bin(&p.x, near % 3 - 1, box);
        const int32_t y = near_bin(&p.y, near / 3 % 3 - 1, box);
        const int32_t z = near_bin(&p.z, near / 9 - 1, box);
        const int32_t bin = (z * box.bins + y) * box.bins + x;
        for (int32_t k = starts[bin], end = starts[bin + 1]; k < end; k++) {
            const md_point q = sorted[k];
            if (square_of((md_vector){p.x - q.x, p.y - q.y, p.z - q.z}) < MD_REACH * MD_REACH && k != i) {
                if (count == MD_MOST_NEIGHBOURS)
                    sw_kernel_fail(MD_LIST_IS_FULL);
                neighbours[first + count++] = order[k];
            }
        }
    }
    counts[order[i]] = count;
});

SW_KERNEL(sum_potential,
          (MD_USES, SW_REDUCE(double, energy, SW_SUM), SW_IN(md_point, positions), SW_IN(int32_t, counts),
           SW_IN(int32_t, neighbours), SW_VALUE(md_box, box)),
{
    double own = 0;
    SW_FOR(k, i * MD_MOST_NEIGHBOURS, i * MD_MOST_NEIGHBOURS + counts[i], SW_SUM_OF(own)) {
        const double squared = square_of(between(positions[i], positions[neighbours[k]], box));
        if (squared < MD_CUTOFF * MD_CUTOFF)
            own += pair_energy(squared) - pair_energy(MD_CUTOFF * MD_CUTOFF);
    }
    energy += own / 2;
});
// clang-format on

#endif
