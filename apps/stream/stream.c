/* starweave stream: its options, the check of its result, and each loop's rate. The loops are in
 * simulation.c. */
#include "apps/command/measure.h"
#include "apps/stream/model.h"
#include "apps/stream/simulation.h"

#include <math.h>

enum {
    BYTES_PER_ITEM = 32,
    REPEATS = 10
};

static size_t length = 4 << 20;
static size_t steps = 20;
static bool plain;

static const app_option options[] = {
    {"size", "N", "doubles in each of the three arrays", .count = &length, .least = 1, .most = 1e12},
    {"steps", "N", "passes through the five loops", .count = &steps, .least = 1, .most = 1e6},
    SOLVER_PLAIN_OPTION(plain),
    {0}};

static sw_status check_result(app_context *context, solver *s)
{
    static const double rounding = 1e-9;
    const void *a = NULL;
    double product = 0;
    uint64_t checksum = 0;
    SW_TRY(solver_fetch(s, s->result, &a, &checksum));
    SW_TRY(s->method->read_monitor(s, &product));

    const double growth = pow(STREAM_SCALAR * (2 + STREAM_SCALAR), (double)steps);
    double squares = 0; // of multiples of 1/64, so exact
    bool close = true;
    for (size_t i = 0; i < length; i++) {
        close &= fabs(((const double *)a)[i] / (growth * STREAM_FIRST(i)) - 1) < rounding;
        squares += STREAM_FIRST(i) * STREAM_FIRST(i);
    }
    // Each b is its a over 2 + s.
    close &= fabs(product / (growth * growth * squares / (2 + STREAM_SCALAR)) - 1) < rounding;
    SW_TRY(app_verdict(context, close));
    return checksum_report(context, "the closed form", checksum_add(checksum, &product, sizeof product));
}

/* A step's loops are fused, so its time tells no bandwidth. A loop is never fused with its own repetition. */
static sw_status report_loops(app_context *context, const solver *s)
{
    static const struct {
        const char *name;
        int arrays;
    } loops[STREAM_LOOPS] = {{"copy", 2}, {"scale", 2}, {"add", 3}, {"triad", 3}, {"dot", 2}};
    for (stream_loop loop = 0; loop < STREAM_LOOPS; loop++) {
        const double start = app_now();
        for (int repeat = 0; repeat < REPEATS; repeat++)
            SW_TRY(stream_submit(s, loop));
        SW_TRY(sw_queue_wait(s->queue));
        const double seconds = (app_now() - start) / REPEATS;
        const double rate = loops[loop].arrays * (double)(length * sizeof(double)) / seconds / 1e9;
        app_say(context, "%-6s%10.1f us%10.1f GB/s\n", loops[loop].name, 1e6 * seconds, rate);
        SW_TRY(app_report_row(context, "loops", "{s:s, s:f, s:f}", "name", loops[loop].name, "seconds",
                              seconds, "gb_per_second", rate));
    }
    return SW_OK;
}

static sw_status run(app_context *context)
{
    SW_TRY(app_need_memory((double)length * BYTES_PER_ITEM));
    app_say(context, "3 arrays of %s\n", app_bytes(length * sizeof(double)).text);
    solver s = {.method = &stream_method, .size = length, .recorded = !plain};
    SW_TRY(solver_run(&s, context, steps));
    SW_TRY(check_result(context, &s));
    return report_loops(context, &s);
}

const app stream_app = {.name = "stream",
                        .summary = "run copy, scale, add, triad and dot as a user's kernels",
                        .description = "Times steps of all five loops, checks them against their closed "
                                       "form, and then gives each loop's own rate.",
                        .options = options,
                        .run = run};
