/* Spreads a spike with a 2-D stencil, filters the cells that it has reached, and adds them up. */
#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>

/* A macro reaches the GPU; an enumerator would have to stand in a preamble. */
#define SIDE 256
#define STEPS 8

SW_PREAMBLE(
    stencil, static inline double around(const double *cell) {
        return cell[-SIDE] + cell[SIDE] + cell[-1] + cell[1];
    });

SW_KERNEL(spike, (SW_OUT(double, field)), { field[i] = i == SIDE / 2 * SIDE + SIDE / 2; });

SW_KERNEL_2D(diffuse,
             (SW_USES(stencil), SW_INOUT(double, next), SW_IN(double, field), SW_VALUE(double, rate)), {
                 const int64_t at = i * SIDE + j;
                 next[at] = field[at] + rate * (around(&field[at]) - 4 * field[at]);
             });

SW_PREDICATE(is_warm, (SW_IN(double, field)), { return field[i] > 0; });

SW_KERNEL(measure, (SW_INOUT(double, total), SW_IN(double, cells)), { sw_atomic_add(total, cells[i]); });

static sw_status run(sw_runner *runner, double *sum)
{
    sw_queue *queue = NULL;
    sw_array *fields[2] = {NULL, NULL};
    sw_array *total = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, sum, SW_F64, 1, 1, &total));
    for (int f = 0; f < 2; f++) {
        SW_TRY(sw_array_create(runner, SW_F64, 1, SIDE * SIDE, &fields[f]));
        SW_TRY(sw_for(queue, &spike, SIDE * SIDE, SW_ARGS(fields[f])));
    }

    const double rate = 0.125;
    const sw_range interior = sw_range_2d(1, SIDE - 1, 1, SIDE - 1);
    for (int step = 0; step < STEPS; step++)
        SW_TRY(
            sw_for_range(queue, &diffuse, interior, SW_ARGS(fields[1 - step % 2], fields[step % 2], &rate)));
    sw_array *last = fields[STEPS % 2];
    sw_array *warm = fields[1 - STEPS % 2];
    SW_TRY(sw_filter(queue, warm, last, sw_satisfying_each(&is_warm, last, SW_ARGS(last))));
    SW_TRY(sw_for_each(queue, &measure, warm, SW_ARGS(total, warm)));
    return sw_array_destroy(total);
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
    // Every value is a multiple of 2^-24, so the sum is exact in any order.
    printf("the field adds up to %g\n", sum);
    return sum == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
