/* starweave heat: its options, and the check of its result. The step itself is in simulation.c. */
#include "apps/command/measure.h"
#include "apps/command/ranks.h"
#include "apps/heat/picture.h"
#include "apps/heat/reference.h"
#include "apps/heat/simulation.h"

#include <string.h>

enum {
    LONGEST_SIDE = 1000000,
    MOST_CUTS = 32,
    BYTES_PER_CELL = 45 // with the plain version's
};

static heat_size size = HEAT_DEFAULT_SIZE;
static size_t steps = 400;
static const char *picture;
static bool no_replay;

static const app_option options[] = {
    {"width", "N", "cells across the plate", .count = &size.width, .least = 1, .most = LONGEST_SIDE},
    {"height", "N", "cells down the plate", .count = &size.height, .least = 1, .most = LONGEST_SIDE},
    {"columns", "N", "subdomains across", .count = &size.columns, .least = 1, .most = MOST_CUTS},
    {"rows", "N", "subdomains down", .count = &size.rows, .least = 1, .most = MOST_CUTS},
    {"steps", "N", "time steps", .count = &steps, .least = 1, .most = 1e9},
    {"picture", "FILE.ppm", "write the last temperatures as a picture", .text = &picture},
    {"no-replay", NULL, "submit every operation, instead of replaying a recorded graph", .flag = &no_replay},
    {0}};

static sw_status check_options(void)
{
    if (size.columns > size.width || size.rows > size.height)
        return app_fail(SW_ERROR_ARGUMENT, "%zu x %zu cells are too few for --columns %zu and --rows %zu",
                        size.width, size.height, size.columns, size.rows);
    // The last subdomain is the largest.
    if (heat_cell_count(heat_box_of(&size, size.columns * size.rows - 1)) > INT32_MAX)
        return app_fail(SW_ERROR_ARGUMENT,
                        "a subdomain must have under 2^31 cells; raise --columns or --rows");
    SW_TRY(app_need_memory((double)(size.width * size.height) * BYTES_PER_CELL));
    return picture && ranks_self() == 0 ? heat_picture_check(picture) : SW_OK;
}

static sw_status check_result(app_context *context, const double *plate)
{
    const size_t cells = size.width * size.height;
    const double *expected = NULL;
    SW_TRY(heat_reference(context, &size, steps, &expected));
    SW_TRY(app_verdict(context, memcmp(plate, expected, cells * sizeof *plate) == 0));

    double sum = 0;
    for (size_t cell = 0; cell < cells; cell++)
        sum += plate[cell];
    app_say(context, "mean temperature %.3f\n", sum / (double)cells);
    SW_TRY(app_report(context, "{s:f}", "mean_temperature", sum / (double)cells));
    return checksum_report(context, "plain loops", checksum_add(0, plate, cells * sizeof *plate));
}

static sw_status run(app_context *context)
{
    SW_TRY(check_options());
    app_say(context, "%zu x %zu cells in %zu x %zu subdomains\n", size.width, size.height, size.columns,
            size.rows);
    SW_TRY(app_report(context, "{s:I, s:I, s:I, s:I}", "width", (json_int_t)size.width, "height",
                      (json_int_t)size.height, "columns", (json_int_t)size.columns, "rows",
                      (json_int_t)size.rows));

    heat_simulation simulation;
    const double *plate = NULL;
    SW_TRY(heat_simulation_create(&simulation, context, &size, !no_replay));
    SW_TRY(time_loop_run(&simulation.loop, context, steps));
    SW_TRY(heat_simulation_collect(&simulation, context, &plate));
    if (!plate)
        return SW_OK;
    SW_TRY(check_result(context, plate));
    return picture ? heat_picture_write(picture, &size, plate) : SW_OK;
}

const app heat_app = {
    .name = "heat",
    .summary = "simulate hot discs on a plate of several materials",
    .description =
        "Hot discs move over a plate that is cut into subdomains. Each step updates the lists of their\n"
        "cells, heats those, exchanges ghost cells and diffuses, with no wait. The result is checked, bit\n"
        "for bit, against a plain sequential version.",
    .options = options,
    .spreads = true,
    .run = run};
