/* The loops of a heat step, each written once for CPUs and GPUs. */
#ifndef SW_APPS_HEAT_KERNELS_H
#define SW_APPS_HEAT_KERNELS_H

#include "apps/heat/model.h"

// clang-format off
SW_PREAMBLE(geometry,
    static inline int covers(heat_disc disc, int32_t x, int32_t y)
    {
        const float dx = (float)x - disc.x;
        const float dy = (float)y - disc.y;
        return dx * dx + dy * dy < disc.radius_squared;
    }

    /* Bit m is set if the disc of material m covers the cell. */
    static inline int discs_over(heat_discs discs, int32_t x, int32_t y)
    {
        return covers(discs.at[0], x, y) << 1 | covers(discs.at[1], x, y) << 2 | covers(discs.at[2], x, y) << 3;
    }
);

/* Over the listed cells. */
SW_KERNEL(find_staying,
          (SW_USES(heat_types), SW_USES(geometry), SW_OUT(uint8_t, stays), SW_IN(int32_t, cells),
           SW_IN(uint8_t, material), SW_VALUE(heat_box, box), SW_VALUE(heat_discs, discs)),
{
    const int over = discs_over(discs, box.x + cells[i] % box.width, box.y + cells[i] / box.width);
    stays[i] = (uint8_t)(over >> material[cells[i]] & 1);
});

/* Over a whole box. It has no branch, so that a CPU can use its vector instructions. */
SW_KERNEL_2D(claim_air,
             (SW_USES(heat_types), SW_USES(geometry), SW_OUT(uint8_t, claimed), SW_INOUT(uint8_t, material),
              SW_VALUE(heat_box, box), SW_VALUE(heat_discs, discs)),
{
    const int over = discs_over(discs, box.x + (int32_t)j, box.y + (int32_t)i);
    const int first = over & 2 ? 1 : over & 4 ? 2 : 3;
    const int claims = (material[SW_POSITION] == HEAT_AIR) & (over != 0);
    material[SW_POSITION] = (uint8_t)(claims ? first : material[SW_POSITION]);
    claimed[SW_POSITION] = (uint8_t)claims;
});

/* Over the listed cells. */
SW_KERNEL(heat_cells,
          (SW_USES(heat_types), SW_INOUT(double, temperature), SW_IN(int32_t, cells), SW_IN(uint8_t, material),
           SW_IN(heat_material, materials)),
{
    const heat_material own = materials[material[cells[i]]];
    temperature[cells[i]] += own.heating * (own.temperature - temperature[cells[i]]);
});

/* Over the inside of a box. */
SW_KERNEL_2D(diffuse,
             (SW_USES(heat_types), SW_INOUT(double, next), SW_IN(double, now), SW_IN(uint8_t, material),
              SW_IN(heat_material, materials), SW_VALUE(int32_t, width)),
{
    const int64_t cell = i * width + j;
    const double around = (now[cell - 1] + now[cell + 1]) + (now[cell - width] + now[cell + width]);
    const double kept = now[cell] - HEAT_LOSS * (now[cell] - HEAT_AMBIENT);
    next[cell] = kept + materials[material[cell]].diffusivity * (around - 4 * now[cell]);
});
// clang-format on

#endif
