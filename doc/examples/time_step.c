/* Records a step of a decaying population, and replays it with a changing time step. */
#include <starweave.h>

enum {
    PARTICLES = 1000,
    STEPS = 100
};

SW_KERNEL(age, (SW_INOUT(double, life), SW_VALUE(double, dt)), { life[i] -= dt; });

static sw_status simulate(sw_runner *runner, size_t *survivors)
{
    sw_queue *queue = NULL;
    sw_array *life = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_create(runner, SW_F64, 1, PARTICLES, &life));
    SW_TRY(sw_iota(queue, life, &(double){1}, NULL));

    double dt = 0;
    sw_graph *step = NULL;
    SW_TRY(sw_graph_begin(queue, &step));
    SW_TRY(sw_graph_parameter(step, &dt, sizeof dt));
    SW_TRY(sw_for_each(queue, &age, life, SW_ARGS(life, &dt)));
    SW_TRY(sw_filter(queue, life, life, sw_where(life, SW_GT, &(double){0})));
    SW_TRY(sw_graph_end(step));

    for (int i = 0; i < STEPS; i++) {
        dt = i % 2 ? 3 : 1; // NOLINT(clang-analyzer-deadcode.DeadStores): the launch reads it
        SW_TRY(sw_graph_launch(queue, step));
    }
    return sw_array_length(life, survivors);
}

int main(void)
{
    sw_runner *runner = NULL;
    size_t survivors = 0;
    if (sw_runner_create(NULL, &runner) || simulate(runner, &survivors) || sw_runner_destroy(runner)) {
        fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    printf("%zu of %d survive\n", survivors, PARTICLES);
    return survivors != PARTICLES - 2 * STEPS;
}
