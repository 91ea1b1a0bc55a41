#include "apps/md/model.h"

#include <math.h>
#include <stdlib.h>

md_box md_box_of(size_t cells)
{
    const double side = (double)cells * MD_LATTICE;
    return (md_box){side, 1 / side, (int32_t)(4 * cells * cells * cells), (int32_t)(side / MD_REACH)};
}

void md_first_state(size_t cells, md_point *positions, md_vector *velocities)
{
    static const md_vector basis[] = {
        {0.25, 0.25, 0.25}, {0.75, 0.75, 0.25}, {0.75, 0.25, 0.75}, {0.25, 0.75, 0.75}};
    const size_t atoms = (size_t)md_box_of(cells).atoms;
    unsigned short seed[3] = {1, 2, 3};
    double squares = 0;
    for (size_t atom = 0; atom < atoms; atom++) {
        const size_t x = atom / 4 % cells;
        const size_t y = atom / 4 / cells % cells;
        const size_t z = atom / 4 / cells / cells;
        const md_vector within = basis[atom % 4];
        positions[atom] = (md_point){.x = ((double)x + within.x) * MD_LATTICE,
                                     .y = ((double)y + within.y) * MD_LATTICE,
                                     .z = ((double)z + within.z) * MD_LATTICE};
        md_vector *v = &velocities[atom];
        if (atom % 2) {
            *v = (md_vector){-v[-1].x, -v[-1].y, -v[-1].z};
        } else {
            v->x = erand48(seed) - 0.5;
            v->y = erand48(seed) - 0.5;
            v->z = erand48(seed) - 0.5;
        }
        squares += v->x * v->x + v->y * v->y + v->z * v->z;
    }
    const double scale = sqrt(3 * MD_TEMPERATURE * (double)atoms / squares);
    for (md_vector *v = velocities; v < velocities + atoms; v++)
        *v = (md_vector){v->x * scale, v->y * scale, v->z * scale};
}
