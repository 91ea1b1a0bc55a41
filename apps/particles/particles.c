/* starweave particles: its options, and the check of its result. The step itself is in simulation.c. */
#include "apps/command/measure.h"
#include "apps/particles/reference.h"
#include "apps/particles/simulation.h"

#include <string.h>

enum {
    LONGEST_SIDE = 16384,
    MOST_BATCHES = 1024,
    BYTES_PER_PARTICLE = 56, // with the plain version's
    BYTES_PER_CELL = 24
};

static particles_size size = PARTICLES_DEFAULT_SIZE;
static size_t steps = 200;
static bool no_replay;

static const app_option options[] = {
    {"particles", "N", "particles at the start", .count = &size.count, .most = 1e12},
    {"grid", "N", "cells along each side of the box", .count = &size.side, .least = 1, .most = LONGEST_SIDE},
    {"batches", "N", "slabs of the box, each with its own particles", .count = &size.batches, .least = 1,
     .most = MOST_BATCHES},
    {"steps", "N", "time steps", .count = &steps, .least = 1, .most = 1e9},
    {"no-replay", NULL, "submit every operation, instead of replaying a recorded graph", .flag = &no_replay},
    {0}};

static sw_status check_result(app_context *context, const particles_result *result)
{
    const size_t cells = size.side * size.side;
    particles_result expected;
    SW_TRY(particles_reference(context, &size, steps, &expected));
    SW_TRY(app_verdict(context, result->survivors == expected.survivors &&
                                    result->fingerprint == expected.fingerprint &&
                                    memcmp(result->grid, expected.grid, cells * sizeof *result->grid) == 0));

    size_t deposited = 0;
    for (size_t cell = 0; cell < cells; cell++)
        deposited += result->grid[cell];
    app_say(context, "%zu particles survive, and the grid has taken %zu units of energy\n", result->survivors,
            deposited);
    SW_TRY(app_report(context, "{s:I, s:I}", "survivors", (json_int_t)result->survivors, "deposited",
                      (json_int_t)deposited));
    return checksum_report(context, "plain loops", particles_checksum(&size, result));
}

static sw_status run(app_context *context)
{
    if (size.batches > size.side)
        return app_fail(SW_ERROR_ARGUMENT,
                        "--batches is %zu, but a --grid of %zu has too few columns for that", size.batches,
                        size.side);
    SW_TRY(
        app_need_memory((double)(size.count * BYTES_PER_PARTICLE + size.side * size.side * BYTES_PER_CELL)));
    app_say(context, "%zu particles in %zu batches, on %zu x %zu cells\n", size.count, size.batches,
            size.side, size.side);
    SW_TRY(app_report(context, "{s:I, s:I, s:I}", "particles", (json_int_t)size.count, "grid",
                      (json_int_t)size.side, "batches", (json_int_t)size.batches));

    particles_simulation simulation;
    particles_result result;
    SW_TRY(particles_simulation_create(&simulation, context, &size, !no_replay));
    SW_TRY(time_loop_run(&simulation.loop, context, steps));
    SW_TRY(particles_simulation_collect(&simulation, context, &result));
    return result.grid ? check_result(context, &result) : SW_OK;
}

const app particles_app = {
    .name = "particles",
    .summary = "simulate particles that move, migrate and are absorbed",
    .description =
        "Particles in independent batches move, deposit energy on a grid, are absorbed, and migrate between\n"
        "batches. Lengths change in every step, and the host never asks for them. The result is checked\n"
        "against a plain sequential version.",
    .options = options,
    .spreads = true,
    .run = run};
