#include "apps/particles/reference.h"

sw_status particles_reference(app_context *context, const particles_size *size, size_t steps,
                              particles_result *result)
{
    particle *all = app_alloc(context, size->count, sizeof *all);
    *result = (particles_result){.grid = app_alloc(context, size->side * size->side, sizeof *result->grid)};
    if (!all || !result->grid)
        return SW_ERROR_MEMORY;
    for (size_t i = 0; i < size->count; i++)
        all[i] = particle_born(size, i);

    size_t count = size->count;
    for (size_t step = 0; step < steps; step++) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            particle p = all[i];
            const size_t cell = (size_t)p.x * size->side + (size_t)p.y;
            result->grid[cell] += (uint64_t)particle_advance(&p, (float)size->side);
            if (p.energy > 0)
                all[kept++] = p;
        }
        count = kept;
        app_progress("checking, step", step + 1, steps);
    }
    particles_add_survivors(result, all, count);
    return SW_OK;
}
