/* Spreads a spike with a 2-D stencil, filters the cells that it has reached, and adds them up. */
#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>

#define HALF 128
#define STEPS 8

SW_KERNEL_2D(spike, (SW_OUT(double, field)), { SW_AT(field, i, j) = i == 0 && j == 0; });

SW_KERNEL_2D(diffuse, (SW_OUT(double, next), SW_IN(double, u), SW_VALUE(double, rate)), {
    const double around = SW_AT(u, i - 1, j) + SW_AT(u, i + 1, j) + SW_AT(u, i, j - 1) + SW_AT(u, i, j + 1);
    SW_AT(next, i, j) = SW_AT(u, i, j) + rate * (around - 4 * SW_AT(u, i, j));
});

SW_PREAMBLE(
    physics, static inline bool is_heated(double temperature) { return temperature > 0; });

SW_PREDICATE(is_warm, (SW_USES(physics), SW_IN(double, field)), { return is_heated(field[i]); });

SW_KERNEL(measure, (SW_REDUCE(double, total, SW_SUM), SW_IN(double, cells)), { total += cells[i]; });

static sw_status run(sw_runner *runner, double *sum)
{
    const sw_range interior = sw_range_2d(-HALF, HALF, -HALF, HALF);
    const sw_range with_ghosts = sw_range_2d(-HALF - 1, HALF + 1, -HALF - 1, HALF + 1);
    const size_t side = 2 * HALF + 2;
    sw_queue *queue = NULL;
    sw_array *fields[2] = {NULL, NULL};
    sw_array *warm = NULL;
    sw_array *total = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_create(runner, SW_F64, 1, side * side, &warm));
    SW_TRY(sw_array_create(runner, SW_F64, 1, 1, &total));
    for (int f = 0; f < 2; f++) {
        SW_TRY(sw_array_create(runner, SW_F64, 1, side * side, &fields[f]));
        SW_TRY(sw_array_set_shape(fields[f], with_ghosts));
        SW_TRY(sw_for_range(queue, &spike, with_ghosts, SW_ARGS(fields[f])));
    }

    const double rate = 0.125;
    for (int step = 0; step < STEPS; step++)
        SW_TRY(
            sw_for_range(queue, &diffuse, interior, SW_ARGS(fields[1 - step % 2], fields[step % 2], &rate)));
    sw_array *last = fields[STEPS % 2];
    SW_TRY(sw_filter(queue, warm, last, sw_satisfying_each(&is_warm, last, SW_ARGS(last))));
    SW_TRY(sw_for_each(queue, &measure, warm, SW_ARGS(total, warm)));
    return sw_array_read(total, 0, 1, sum);
}

int main(void)
{
    sw_runner *runner = NULL;
    double sum = 0;
    if (sw_runner_create(NULL, &runner) != SW_OK || run(runner, &sum) != SW_OK ||
        sw_runner_destroy(runner) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    // Every value is a multiple of 2^-24, so the sum is exact.
    printf("the field adds up to %g\n", sum);
    return sum == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
