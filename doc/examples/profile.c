/* Profiles a few named operations and prints the tables. Given a file name, it also writes their timeline. */
#include <starweave.h>
#include <stdlib.h>

enum {
    CELLS = 1 << 20,
    HALO = 4096,
    STEPS = 10
};

static sw_status run_steps(sw_runner *runner)
{
    static int32_t edge[HALO];
    for (int i = 0; i < HALO; i++)
        edge[i] = i * (CELLS / HALO);
    sw_queue *queue = NULL;
    sw_array *field = NULL;
    sw_array *indexes = NULL;
    sw_array *halo = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_create(runner, SW_F64, 1, CELLS, &field));
    SW_TRY(sw_array_wrap(runner, edge, SW_I32, 1, HALO, &indexes));
    SW_TRY(sw_array_create(runner, SW_F64, 1, HALO, &halo));

    SW_TRY(sw_profile_start(NULL));
    for (int step = 0; step < STEPS; step++) {
        SW_TRY(sw_fill(SW_NAMED(queue, "reset"), field, &(double){step}));
        SW_TRY(sw_gather(SW_NAMED(queue, "halo"), halo, field, indexes));
    }
    SW_TRY(sw_queue_wait(queue));
    return sw_profile_stop();
}

static sw_status run(const char *trace, sw_profile_operation *halo)
{
    sw_runner *runner = NULL;
    if (trace)
        SW_TRY(sw_trace_start(trace, NULL));
    SW_TRY(sw_runner_create(NULL, &runner));
    SW_TRY(run_steps(runner));
    SW_TRY(sw_runner_destroy(runner));
    if (trace)
        SW_TRY(sw_trace_stop());
    SW_TRY(sw_profile_print(stdout));
    return sw_profile_find_operation("halo", halo);
}

int main(int argc, char **argv)
{
    sw_profile_operation halo;
    if (run(argc > 1 ? argv[1] : NULL, &halo) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    return halo.launches == STEPS && halo.items == (uint64_t)STEPS * HALO ? EXIT_SUCCESS : EXIT_FAILURE;
}
