#include "apps/heat/reference.h"

static bool covers(const heat_disc *disc, size_t column, size_t row)
{
    const float dx = (float)column - disc->x;
    const float dy = (float)row - disc->y;
    return dx * dx + dy * dy < disc->radius_squared;
}

static void heat_and_move_discs(const heat_size *size, const heat_discs *discs, uint8_t *material,
                                double *plate)
{
    for (size_t row = 0, cell = 0; row < size->height; row++) {
        for (size_t column = 0; column < size->width; column++, cell++) {
            int now = material[cell];
            if (now != HEAT_AIR)
                plate[cell] += heat_materials[now].heating * (heat_materials[now].temperature - plate[cell]);
            for (int d = 0; d < HEAT_DISCS && now == HEAT_AIR; d++)
                if (covers(&discs->at[d], column, row))
                    now = d + 1;
            if (now != HEAT_AIR && !covers(&discs->at[now - 1], column, row))
                now = HEAT_AIR;
            material[cell] = (uint8_t)now;
        }
    }
}

static void diffuse(const heat_size *size, const uint8_t *material, const double *plate, double *next)
{
    for (size_t row = 0, cell = 0; row < size->height; row++) {
        for (size_t column = 0; column < size->width; column++, cell++) {
            const double left = column > 0 ? plate[cell - 1] : HEAT_AMBIENT;
            const double right = column + 1 < size->width ? plate[cell + 1] : HEAT_AMBIENT;
            const double above = row > 0 ? plate[cell - size->width] : HEAT_AMBIENT;
            const double below = row + 1 < size->height ? plate[cell + size->width] : HEAT_AMBIENT;
            const double kept = plate[cell] - HEAT_LOSS * (plate[cell] - HEAT_AMBIENT);
            next[cell] = kept + heat_materials[material[cell]].diffusivity *
                                    ((left + right) + (above + below) - 4 * plate[cell]);
        }
    }
}

sw_status heat_reference(app_context *context, const heat_size *size, size_t steps, const double **plate)
{
    const size_t cells = size->width * size->height;
    uint8_t *material = app_alloc(context, cells, sizeof *material);
    double *plates[2] = {app_alloc(context, cells, sizeof(double)),
                         app_alloc(context, cells, sizeof(double))};
    if (!material || !plates[0] || !plates[1])
        return SW_ERROR_MEMORY;
    for (size_t cell = 0; cell < cells; cell++)
        plates[0][cell] = HEAT_AMBIENT;
    for (size_t step = 0; step < steps; step++) {
        const heat_discs discs = heat_discs_at(size, step);
        heat_and_move_discs(size, &discs, material, plates[step % 2]);
        diffuse(size, material, plates[step % 2], plates[(step + 1) % 2]);
        app_progress("checking, step", step + 1, steps);
    }
    *plate = plates[steps % 2];
    return SW_OK;
}
