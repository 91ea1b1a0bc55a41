#include "apps/heat/model.h"

#include <math.h>
#include <string.h>

/* The scheme is stable while four times the diffusivity, plus the loss, is at most 1. */
const heat_material heat_materials[1 + HEAT_DISCS] = {
    {.temperature = HEAT_AMBIENT, .heating = 0, .diffusivity = 0.24},
    {.temperature = HEAT_HOTTEST, .heating = 0.10, .diffusivity = 0.05},
    {.temperature = 700, .heating = 0.25, .diffusivity = 0.12},
    {.temperature = 850, .heating = 0.50, .diffusivity = 0.18},
};

/* Radii are parts of the plate's shorter side, and the rest is in steps. */
static const struct {
    double radius;
    size_t x_period, y_period, head_start;
} paths[HEAT_DISCS] = {{0.12, 620, 940, 70}, {0.09, 430, 710, 460}, {0.06, 350, 270, 130}};

static double radius_of(const heat_size *size, int disc)
{
    return paths[disc].radius * fmin((double)size->width, (double)size->height);
}

/* From 0 to 1 and back, once in a period. */
static double back_and_forth(size_t time, size_t period)
{
    return 1 - fabs(1 - 2 * (double)(time % period) / (double)period);
}

heat_discs heat_discs_at(const heat_size *size, size_t step)
{
    heat_discs discs;
    for (int d = 0; d < HEAT_DISCS; d++) {
        const size_t time = step + paths[d].head_start;
        discs.at[d] =
            (heat_disc){.x = (float)((double)size->width * back_and_forth(time, paths[d].x_period)),
                        .y = (float)((double)size->height * back_and_forth(time, paths[d].y_period)),
                        .radius_squared = (float)(radius_of(size, d) * radius_of(size, d))};
    }
    return discs;
}

heat_box heat_box_of(const heat_size *size, size_t subdomain)
{
    const size_t column = subdomain % size->columns;
    const size_t row = subdomain / size->columns;
    const size_t x = size->width * column / size->columns;
    const size_t y = size->height * row / size->rows;
    return (heat_box){.x = (int32_t)x - 1,
                      .y = (int32_t)y - 1,
                      .width = (int32_t)(size->width * (column + 1) / size->columns - x) + 2,
                      .height = (int32_t)(size->height * (row + 1) / size->rows - y) + 2};
}

size_t heat_cell_count(heat_box box)
{
    return (size_t)box.width * (size_t)box.height;
}

size_t heat_most_covered(const heat_size *size, heat_box box)
{
    double cells = 0;
    for (int d = 0; d < HEAT_DISCS; d++)
        cells += fmin(2 * radius_of(size, d) + 2, box.width) * fmin(2 * radius_of(size, d) + 2, box.height);
    return (size_t)fmin(cells, (double)heat_cell_count(box));
}

void heat_first_materials(heat_box box, uint8_t *material)
{
    memset(material, HEAT_GHOST, heat_cell_count(box));
    for (int32_t row = 1; row < box.height - 1; row++)
        memset(&material[row * box.width + 1], HEAT_AIR, (size_t)box.width - 2);
}

size_t heat_ghost_count(const heat_size *size)
{
    return 2 * ((size->columns - 1) * size->height + (size->rows - 1) * size->width);
}

void heat_list_ghosts(const heat_size *size, heat_ghost *ghosts)
{
    const int32_t columns = (int32_t)size->columns;
    const int32_t count = columns * (int32_t)size->rows;
    // Each subdomain lists both sides of its borders to the right and below.
    for (int32_t here = 0; here < count; here++) {
        const heat_box box = heat_box_of(size, (size_t)here);
        const int32_t right = here + 1;
        const int32_t below = here + columns;
        const int32_t right_width = heat_box_of(size, (size_t)right).width;
        for (int32_t row = 1; right % columns != 0 && row < box.height - 1; row++) {
            const int32_t last = (row + 1) * box.width - 2;
            const int32_t first = row * right_width + 1;
            *ghosts++ = (heat_ghost){here, last + 1, right, first};
            *ghosts++ = (heat_ghost){right, first - 1, here, last};
        }
        for (int32_t column = 1; below < count && column < box.width - 1; column++) {
            const int32_t last = (box.height - 2) * box.width + column;
            *ghosts++ = (heat_ghost){here, last + box.width, below, box.width + column};
            *ghosts++ = (heat_ghost){below, column, here, last};
        }
    }
}

void heat_place(const heat_size *size, heat_box box, const double *temperature, double *plate)
{
    for (int32_t row = 1; row < box.height - 1; row++)
        memcpy(&plate[(size_t)(box.y + row) * size->width + (size_t)(box.x + 1)],
               &temperature[row * box.width + 1], ((size_t)box.width - 2) * sizeof *plate);
}
