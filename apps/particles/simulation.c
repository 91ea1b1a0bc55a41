#include "apps/particles/simulation.h"

#include "apps/command/ranks.h"

#include <string.h>

enum {
    LEFT,
    RIGHT,
    SIDES
};

/* A border with another batch. */
typedef struct border {
    float x;
    int rank;                     /* that has the other batch */
    sw_array *leaving, *arriving; /* NULL at a wall, and `arriving` towards another rank too */
} border;

typedef struct batch {
    int32_t first_column;
    sw_array *particles; /* the host never learns how many */
    sw_array *losses, *cells;
    sw_array *grid; /* of the batch's own columns */
    border borders[SIDES];
} batch;

// clang-format off
SW_KERNEL(move,
          (SW_USES(particle_physics), SW_INOUT(particle, particles), SW_OUT(uint64_t, losses),
           SW_OUT(int32_t, cells), SW_VALUE(int32_t, first_column), SW_VALUE(int32_t, side)),
{
    particle p = particles[i];
    cells[i] = ((int32_t)p.x - first_column) * side + (int32_t)p.y;
    losses[i] = (uint32_t)particle_advance(&p, (float)side);
    particles[i] = p;
});

SW_KERNEL(find_owners,
          (SW_USES(particle_physics), SW_OUT(int32_t, owners), SW_IN(particle, particles), SW_VALUE(float, x),
           SW_VALUE(int, before), SW_VALUE(int, after)),
          { owners[i] = particles[i].x < x ? before : after; });
// clang-format on

static sw_status advance_batch(const batch *b, sw_queue *queue, int32_t side)
{
    static const float none = 0;
    SW_TRY(sw_for_each(SW_NAMED(queue, "move"), &move, b->particles,
                       SW_ARGS(b->particles, b->losses, b->cells, &b->first_column, &side)));
    SW_TRY(sw_scatter_combine(SW_NAMED(queue, "deposit"), b->grid, b->losses, b->cells, SW_SUM));
    return sw_filter(SW_NAMED(queue, "absorb"), b->particles, b->particles,
                     sw_where_component(b->particles, PARTICLE_ENERGY, SW_GT, &none));
}

static sw_status emigrate(const batch *b, sw_queue *queue, const border *edge, sw_comparison stays)
{
    if (!edge->leaving)
        return SW_OK;
    return sw_partition(SW_NAMED(queue, "emigrate"), b->particles, edge->leaving, b->particles,
                        sw_where_component(b->particles, PARTICLE_X, stays, &edge->x));
}

static sw_status advance_and_emigrate(const void *simulation, sw_queue *queue, size_t step,
                                      const void *values)
{
    (void)step, (void)values;
    const particles_simulation *all = simulation;
    for (const batch *b = all->batches; b < all->batches + all->count; b++) {
        SW_TRY(advance_batch(b, queue, (int32_t)all->size.side));
        SW_TRY(emigrate(b, queue, &b->borders[LEFT], SW_GE));
        SW_TRY(emigrate(b, queue, &b->borders[RIGHT], SW_LT));
    }
    return SW_OK;
}

static sw_status migrate_between_ranks(const void *simulation, sw_queue *queue, size_t step,
                                       const void *values)
{
    (void)step, (void)values;
    const particles_simulation *all = simulation;
    if (ranks_count() == 1)
        return SW_OK;
    SW_TRY(sw_set_length(queue, all->migrants, 0));
    if (all->count == 0) {
        SW_TRY(sw_set_length(queue, all->owners, 0));
        return ranks_migrate(queue, &all->migrants, 1, all->owners);
    }
    const batch *ends[SIDES] = {all->batches, all->batches + all->count - 1};
    for (int side = 0; side < SIDES; side++)
        if (ends[side]->borders[side].leaving)
            SW_TRY(sw_append(queue, all->migrants, ends[side]->borders[side].leaving));
    const float first_x = (float)ends[LEFT]->first_column;
    const float last_x = (float)ends[RIGHT]->first_column;
    SW_TRY(sw_for_each(queue, &find_owners, all->migrants,
                       SW_ARGS(all->owners, all->migrants, &first_x, &ends[LEFT]->borders[LEFT].rank,
                               &ends[RIGHT]->borders[RIGHT].rank)));
    SW_TRY(ranks_migrate(SW_NAMED(queue, "migrate"), &all->migrants, 1, all->owners));
    for (int side = 0; side < SIDES; side++) {
        SW_TRY(
            sw_filter(queue, all->arrivals, all->migrants,
                      sw_where_component(all->migrants, PARTICLE_X, side == LEFT ? SW_LT : SW_GE, &last_x)));
        SW_TRY(sw_append(SW_NAMED(queue, "immigrate"), ends[side]->particles, all->arrivals));
    }
    return SW_OK;
}

static sw_status immigrate(const void *simulation, sw_queue *queue, size_t step, const void *values)
{
    (void)step, (void)values;
    const particles_simulation *all = simulation;
    for (const batch *b = all->batches; b < all->batches + all->count; b++)
        for (const border *edge = b->borders; edge < b->borders + SIDES; edge++)
            if (edge->arriving)
                SW_TRY(sw_append(SW_NAMED(queue, "immigrate"), b->particles, edge->arriving));
    return SW_OK;
}

static size_t first_column(const particles_size *size, size_t number)
{
    return size->side * number / size->batches;
}

static size_t column_count(const particles_size *size, size_t number)
{
    return first_column(size, number + 1) - first_column(size, number);
}

/* Particles start spread evenly and only thin out, so this is many standard deviations more than will be in
 * these columns. If they ever did not fit, the run would end with an error that says so. */
static size_t room_for(const particles_size *size, size_t columns)
{
    return size->count * columns / size->side * 9 / 8 + 1024;
}

static sw_status create_border(const particles_simulation *all, sw_runner *runner, size_t k, int side)
{
    const particles_size *size = &all->size;
    const size_t number = all->first + k;
    if (number == (side == LEFT ? 0 : size->batches - 1))
        return SW_OK;
    border *edge = &all->batches[k].borders[side];
    edge->x = (float)first_column(size, side == LEFT ? number : number + 1);
    edge->rank = ranks_owner(side == LEFT ? number - 1 : number + 1, size->batches);
    SW_TRY(sw_array_create(runner, SW_F32, PARTICLE_WIDTH, room_for(size, 1), &edge->leaving));
    // Within a rank, what leaves one batch arrives at the next with no copy.
    if (side == LEFT && edge->rank == ranks_self()) {
        border *facing = &all->batches[k - 1].borders[RIGHT];
        facing->arriving = edge->leaving;
        edge->arriving = facing->leaving;
    }
    return SW_OK;
}

static sw_status create_batch(const particles_simulation *all, sw_runner *runner, size_t k)
{
    static const uint64_t zero = 0;
    batch *b = &all->batches[k];
    const size_t columns = column_count(&all->size, all->first + k);
    const size_t room = room_for(&all->size, columns);
    b->first_column = (int32_t)first_column(&all->size, all->first + k);
    SW_TRY(sw_array_create(runner, SW_F32, PARTICLE_WIDTH, room, &b->particles));
    SW_TRY(sw_array_create(runner, SW_U64, 1, room, &b->losses));
    SW_TRY(sw_array_create(runner, SW_I32, 1, room, &b->cells));
    SW_TRY(sw_array_create(runner, SW_U64, 1, columns * all->size.side, &b->grid));
    SW_TRY(sw_fill(all->loop.queue, b->grid, &zero));
    SW_TRY(create_border(all, runner, k, LEFT));
    return create_border(all, runner, k, RIGHT);
}

static sw_status populate(const particles_simulation *all, size_t k)
{
    const batch *b = &all->batches[k];
    const size_t columns = column_count(&all->size, all->first + k);
    const size_t room = room_for(&all->size, columns);
    void *items = NULL;
    size_t length = 0;
    SW_TRY(sw_array_acquire(b->particles, SW_WRITE, &items, NULL));
    for (size_t number = 0; number < all->size.count && length < room; number++)
        if ((size_t)particle_first_x(&all->size, number) - (size_t)b->first_column < columns)
            ((particle *)items)[length++] = particle_born(&all->size, number);
    return sw_array_release_length(b->particles, length);
}

sw_status particles_simulation_create(particles_simulation *simulation, app_context *context,
                                      const particles_size *size, bool replay)
{
    const ranks_share own = ranks_own_share(size->batches);
    *simulation = (particles_simulation){.loop = {.replay = replay,
                                                  .simulation = simulation,
                                                  .first_half = advance_and_emigrate,
                                                  .messages = migrate_between_ranks,
                                                  .second_half = immigrate},
                                         .size = *size,
                                         .first = own.first,
                                         .count = own.count,
                                         .batches = app_alloc(context, own.count, sizeof(batch))};
    if (!simulation->batches)
        return SW_ERROR_MEMORY;
    sw_runner *runner = NULL;
    SW_TRY(app_runner(context, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &simulation->loop.queue));
    const size_t room = SIDES * room_for(size, 1);
    SW_TRY(sw_array_create(runner, SW_F32, PARTICLE_WIDTH, room, &simulation->migrants));
    SW_TRY(sw_array_create(runner, SW_F32, PARTICLE_WIDTH, room, &simulation->arrivals));
    SW_TRY(sw_array_create(runner, SW_I32, 1, room, &simulation->owners));
    for (size_t k = 0; k < own.count; k++) {
        SW_TRY(create_batch(simulation, runner, k));
        SW_TRY(populate(simulation, k));
    }
    return time_loop_prepare(&simulation->loop, context);
}

static sw_status add_batch(particles_result *result, size_t first_cell, sw_array *particles, sw_array *grid)
{
    void *items = NULL;
    size_t length = 0;
    SW_TRY(sw_array_acquire(particles, SW_READ, &items, &length));
    particles_add_survivors(result, items, length);
    SW_TRY(sw_array_release(particles));
    SW_TRY(sw_array_acquire(grid, SW_READ, &items, &length));
    memcpy(&result->grid[first_cell], items, length * sizeof *result->grid);
    return sw_array_release(grid);
}

sw_status particles_simulation_collect(const particles_simulation *simulation, app_context *context,
                                       particles_result *result)
{
    const particles_size *size = &simulation->size;
    const batch *own = simulation->batches;
    sw_queue *queue = simulation->loop.queue;
    *result = (particles_result){0};
    if (ranks_self() != 0) {
        for (size_t k = 0; k < simulation->count; k++)
            SW_TRY(ranks_send_home(queue, (sw_array *[]){own[k].particles, own[k].grid}, 2));
        return SW_OK;
    }

    result->grid = app_alloc(context, size->side * size->side, sizeof *result->grid);
    if (!result->grid)
        return SW_ERROR_MEMORY;
    for (size_t number = 0; number < size->batches; number++) {
        const int rank = ranks_owner(number, size->batches);
        const size_t columns = column_count(size, number);
        batch b = rank == 0 ? own[number] : (batch){0};
        if (rank != 0) {
            SW_TRY(
                ranks_take_home(context, queue, rank, own->particles, room_for(size, columns), &b.particles));
            SW_TRY(ranks_take_home(context, queue, rank, own->grid, columns * size->side, &b.grid));
        }
        SW_TRY(add_batch(result, first_column(size, number) * size->side, b.particles, b.grid));
    }
    return SW_OK;
}
