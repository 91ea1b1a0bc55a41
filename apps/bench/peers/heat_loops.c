/* The hand-written heat step for CPUs: OpenMP loops. */
#include "apps/bench/peers/heat.h"

#include <string.h>

enum {
    BLOCK = 256,      // listed cells for each atomic addition
    SHORT_LIST = 2048 // is not worth waking the threads for
};

static bool covers(heat_disc disc, int32_t x, int32_t y)
{
    const float dx = (float)x - disc.x;
    const float dy = (float)y - disc.y;
    return dx * dx + dy * dy < disc.radius_squared;
}

static void append(const plain_subdomain *s, int list, const int32_t *cells, int32_t count)
{
    const int32_t first = __atomic_fetch_add(&s->counts[list], count, __ATOMIC_RELAXED);
    memcpy(&s->cells[list][first], cells, (size_t)count * sizeof *cells);
}

static void remove_cells(const plain_subdomain *s, int now, const heat_discs *discs, int threads)
{
    const heat_box box = s->box;
    const int32_t count = s->counts[now];
#pragma omp parallel for num_threads(threads) if (count > SHORT_LIST)
    for (int32_t first = 0; first < count; first += BLOCK) {
        int32_t staying[BLOCK];
        int32_t kept = 0;
        for (int32_t i = first; i < first + BLOCK && i < count; i++) {
            const int32_t cell = s->cells[now][i];
            if (covers(discs->at[s->material[cell] - 1], box.x + cell % box.width, box.y + cell / box.width))
                staying[kept++] = cell;
            else
                s->material[cell] = HEAT_AIR;
        }
        append(s, !now, staying, kept);
    }
}

static void add_cells(const plain_subdomain *s, int list, heat_discs discs, int threads)
{
    const heat_box box = s->box;
    uint8_t *material = s->material;
#pragma omp parallel for num_threads(threads) firstprivate(discs, box, material)
    for (int32_t row = 1; row < box.height - 1; row++) {
        for (int32_t column = 1; column < box.width - 1; column++) {
            const int32_t cell = row * box.width + column;
            for (int d = 0; d < HEAT_DISCS && material[cell] == HEAT_AIR; d++) {
                if (covers(discs.at[d], box.x + column, box.y + row)) {
                    material[cell] = (uint8_t)(d + 1);
                    append(s, list, &cell, 1);
                }
            }
        }
    }
}

static void heat_cells(const plain_subdomain *s, int now, int threads)
{
    const int32_t count = s->counts[now];
    double *temperature = s->temperature[now];
#pragma omp parallel for num_threads(threads) if (count > SHORT_LIST)
    for (int32_t i = 0; i < count; i++) {
        const int32_t cell = s->cells[now][i];
        const heat_material *own = &heat_materials[s->material[cell]];
        temperature[cell] += own->heating * (own->temperature - temperature[cell]);
    }
}

static void diffuse(const plain_subdomain *s, int now, int threads)
{
    const int32_t width = s->box.width;
    const uint8_t *material = s->material;
    const double *old = s->temperature[now];
    double *next = s->temperature[!now];
#pragma omp parallel for num_threads(threads)
    for (int32_t row = 1; row < s->box.height - 1; row++) {
#pragma omp simd
        for (int32_t cell = row * width + 1; cell < (row + 1) * width - 1; cell++) {
            const double around = (old[cell - 1] + old[cell + 1]) + (old[cell - width] + old[cell + width]);
            const double kept = old[cell] - HEAT_LOSS * (old[cell] - HEAT_AMBIENT);
            next[cell] = kept + heat_materials[material[cell]].diffusivity * (around - 4 * old[cell]);
        }
    }
}

void plain_heat_step_cpu(const plain_heat *heat, int now, heat_discs discs, int threads)
{
    const plain_subdomain *all = heat->subdomains;
    for (int k = 0; k < PLAIN_SUBDOMAINS; k++) {
        heat_cells(&all[k], now, threads);
        all[k].counts[!now] = 0;
        add_cells(&all[k], !now, discs, threads);
        remove_cells(&all[k], now, &discs, threads);
    }
    for (const heat_ghost *ghost = heat->ghosts; ghost < heat->ghosts + heat->ghost_count; ghost++)
        all[ghost->subdomain].temperature[now][ghost->cell] =
            all[ghost->source_subdomain].temperature[now][ghost->source_cell];
    for (int k = 0; k < PLAIN_SUBDOMAINS; k++)
        diffuse(&all[k], now, threads);
}
