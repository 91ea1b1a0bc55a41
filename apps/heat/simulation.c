#include "apps/heat/simulation.h"

#include "apps/command/ranks.h"
#include "apps/heat/kernels.h"

#include <string.h>

typedef struct heat_subdomain {
    heat_box box;
    sw_array *material; /* of each cell */
    sw_array *cells;    /* those that are not air; the host never learns how many */
    sw_array *stays, *leaving, *claimed, *entering;
} heat_subdomain;

/* Both changes are worked out before either list is used, so that their operations can overlap. */
static sw_status move_discs(const heat_subdomain *s, sw_queue *queue, const heat_discs *discs)
{
    static const uint8_t air = HEAT_AIR;
    SW_TRY(sw_for_each(SW_NAMED(queue, "find staying"), &find_staying, s->cells,
                       SW_ARGS(s->stays, s->cells, s->material, &s->box, discs)));
    SW_TRY(sw_for_range(SW_NAMED(queue, "claim air"), &claim_air,
                        sw_range_2d(0, s->box.height, 0, s->box.width),
                        SW_ARGS(s->claimed, s->material, &s->box, discs)));

    SW_TRY(
        sw_partition(SW_NAMED(queue, "remove cells"), s->cells, s->leaving, s->cells, sw_flagged(s->stays)));
    SW_TRY(sw_fill_indexed(SW_NAMED(queue, "turn to air"), s->material, s->leaving, &air));
    SW_TRY(sw_filter_indexes(SW_NAMED(queue, "list claimed"), s->entering, sw_flagged(s->claimed)));
    return sw_append(SW_NAMED(queue, "add cells"), s->cells, s->entering);
}

static sw_status heat_and_read_borders(const void *simulation, sw_queue *queue, size_t step,
                                       const void *discs)
{
    const heat_simulation *all = simulation;
    sw_array *const *now = all->temperatures[step % 2];
    for (size_t k = 0; k < all->count; k++) {
        const heat_subdomain *s = &all->subdomains[k];
        SW_TRY(sw_for_each(SW_NAMED(queue, "heat"), &heat_cells, s->cells,
                           SW_ARGS(now[k], s->cells, s->material, all->materials)));
        SW_TRY(move_discs(s, queue, discs));
    }
    return heat_exchange_read(&all->exchange, queue, now, all->count);
}

static sw_status send_borders(const void *simulation, sw_queue *queue, size_t step, const void *discs)
{
    (void)step, (void)discs;
    return heat_exchange_send(&((const heat_simulation *)simulation)->exchange, queue);
}

static sw_status write_ghosts_and_diffuse(const void *simulation, sw_queue *queue, size_t step,
                                          const void *discs)
{
    (void)discs;
    const heat_simulation *all = simulation;
    sw_array *const *now = all->temperatures[step % 2];
    sw_array *const *next = all->temperatures[(step + 1) % 2];
    SW_TRY(heat_exchange_write(&all->exchange, queue, now, all->count));
    for (size_t k = 0; k < all->count; k++) {
        const heat_subdomain *s = &all->subdomains[k];
        SW_TRY(sw_for_range(SW_NAMED(queue, "diffuse"), &diffuse,
                            sw_range_2d(1, s->box.height - 1, 1, s->box.width - 1),
                            SW_ARGS(next[k], now[k], s->material, all->materials, &s->box.width)));
    }
    return SW_OK;
}

static void get_discs(const void *simulation, size_t step, void *discs)
{
    *(heat_discs *)discs = heat_discs_at(&((const heat_simulation *)simulation)->size, step);
}

static sw_status create_subdomain(heat_simulation *all, sw_runner *runner, size_t k)
{
    static const double ambient = HEAT_AMBIENT;
    heat_subdomain *s = &all->subdomains[k];
    s->box = heat_box_of(&all->size, all->first + k);
    const size_t cells = heat_cell_count(s->box);
    const size_t covered = heat_most_covered(&all->size, s->box);
    SW_TRY(sw_array_create(runner, SW_U8, 1, cells, &s->material));
    SW_TRY(sw_array_create(runner, SW_U8, 1, cells, &s->claimed));
    SW_TRY(sw_array_create(runner, SW_U8, 1, covered, &s->stays));
    SW_TRY(sw_array_create(runner, SW_I32, 1, covered, &s->cells));
    SW_TRY(sw_array_create(runner, SW_I32, 1, covered, &s->leaving));
    SW_TRY(sw_array_create(runner, SW_I32, 1, covered, &s->entering));
    for (int list = 0; list < 2; list++) {
        SW_TRY(sw_array_create(runner, SW_F64, 1, cells, &all->temperatures[list][k]));
        SW_TRY(sw_fill(all->loop.queue, all->temperatures[list][k], &ambient));
    }
    SW_TRY(sw_set_length(all->loop.queue, s->cells, 0));

    void *material = NULL;
    SW_TRY(sw_array_acquire(s->material, SW_WRITE, &material, NULL));
    heat_first_materials(s->box, material);
    return sw_array_release(s->material);
}

static sw_status create_materials(sw_runner *runner, sw_array **materials)
{
    void *items = NULL;
    SW_TRY(sw_array_create(runner, SW_F64, sizeof(heat_material) / sizeof(double),
                           APP_COUNT_OF(heat_materials), materials));
    SW_TRY(sw_array_acquire(*materials, SW_WRITE, &items, NULL));
    memcpy(items, heat_materials, sizeof heat_materials);
    return sw_array_release(*materials);
}

sw_status heat_simulation_create(heat_simulation *simulation, app_context *context, const heat_size *size,
                                 bool replay)
{
    const ranks_share own = ranks_own_share(size->columns * size->rows);
    *simulation = (heat_simulation){.loop = {.replay = replay,
                                             .simulation = simulation,
                                             .first_half = heat_and_read_borders,
                                             .messages = send_borders,
                                             .second_half = write_ghosts_and_diffuse,
                                             .get_values = get_discs,
                                             .values_size = sizeof(heat_discs)},
                                    .size = *size,
                                    .first = own.first,
                                    .count = own.count,
                                    .subdomains = app_alloc(context, own.count, sizeof(heat_subdomain)),
                                    .temperatures = {app_alloc(context, own.count, sizeof(sw_array *)),
                                                     app_alloc(context, own.count, sizeof(sw_array *))}};
    if (!simulation->subdomains || !simulation->temperatures[0] || !simulation->temperatures[1])
        return SW_ERROR_MEMORY;

    sw_runner *runner = NULL;
    SW_TRY(app_runner(context, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &simulation->loop.queue));
    SW_TRY(create_materials(runner, &simulation->materials));
    for (size_t k = 0; k < own.count; k++)
        SW_TRY(create_subdomain(simulation, runner, k));
    SW_TRY(heat_exchange_create(&simulation->exchange, context, size, own.first));
    return time_loop_prepare(&simulation->loop, context);
}

sw_status heat_simulation_collect(const heat_simulation *simulation, app_context *context,
                                  const double **plate)
{
    const heat_size *size = &simulation->size;
    const size_t count = size->columns * size->rows;
    sw_array *const *own = simulation->temperatures[simulation->loop.step % 2];
    *plate = NULL;
    if (ranks_self() != 0)
        return ranks_send_home(simulation->loop.queue, own, simulation->count);

    double *whole = app_alloc(context, size->width * size->height, sizeof *whole);
    if (!whole)
        return SW_ERROR_MEMORY;
    for (size_t number = 0; number < count; number++) {
        const heat_box box = heat_box_of(size, number);
        sw_array *part = number < simulation->count ? own[number] : NULL;
        if (!part)
            SW_TRY(ranks_take_home(context, simulation->loop.queue, ranks_owner(number, count), own[0],
                                   heat_cell_count(box), &part));
        void *temperature = NULL;
        SW_TRY(sw_array_acquire(part, SW_READ, &temperature, NULL));
        heat_place(size, box, temperature, whole);
        SW_TRY(sw_array_release(part));
    }
    *plate = whole;
    return SW_OK;
}
