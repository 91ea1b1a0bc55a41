#include "apps/particles/model.h"

#include "apps/command/measure.h"

enum {
    MOST_ENERGY = 1000
};

/* From 0 to below 1, the same for a particle and a purpose on every machine. */
static float chance(size_t number, uint64_t purpose)
{
    const uint64_t seed[] = {number, purpose, number};
    return (float)(checksum_add(0, seed, sizeof seed) >> 44) / 0x1p20F;
}

float particle_first_x(const particles_size *size, size_t number)
{
    return chance(number, 0) * (float)size->side;
}

particle particle_born(const particles_size *size, size_t number)
{
    return (particle){.x = particle_first_x(size, number),
                      .y = chance(number, 1) * (float)size->side,
                      .vx = chance(number, 2) - 0.5F,
                      .vy = chance(number, 3) - 0.5F,
                      .energy = (float)(1 + (int)(chance(number, 4) * MOST_ENERGY))};
}

void particles_add_survivors(particles_result *result, const particle *survivors, size_t count)
{
    result->survivors += count;
    for (size_t i = 0; i < count; i++)
        result->fingerprint += checksum_add(0, &survivors[i], sizeof *survivors);
}

uint64_t particles_checksum(const particles_size *size, const particles_result *result)
{
    return checksum_add(result->fingerprint, result->grid, size->side * size->side * sizeof *result->grid);
}
