/* Step 3: the arrays stay on whichever device works on them. */
#include <math.h>
#include <starweave.h>
#include <stdio.h>

enum {
    N = 64,  /* the plate's rows and columns count from 1 to N; its edges lie around them */
    ROW = 8, /* the cell whose temperature is reported */
    COLUMN = 32
};

// clang-format off
SW_KERNEL_2D(relax, (SW_OUT(double, next), SW_IN(double, u)),
{
    SW_AT(next, i, j) = (SW_AT(u, i - 1, j) + SW_AT(u, i + 1, j) + SW_AT(u, i, j - 1) + SW_AT(u, i, j + 1)) / 4;
});

SW_KERNEL_2D(update, (SW_INOUT(double, u), SW_IN(double, next), SW_REDUCE(double, change, SW_MAX)),
{
    change = fmax(change, fabs(SW_AT(next, i, j) - SW_AT(u, i, j)));
    SW_AT(u, i, j) = SW_AT(next, i, j);
});
// clang-format on

static double u[N + 2][N + 2];

static sw_status solve(sw_runner *runner)
{
    const sw_range inside = sw_range_2d(1, N + 1, 1, N + 1);
    const sw_range with_edges = sw_range_2d(0, N + 2, 0, N + 2);
    const size_t cells = (size_t)(N + 2) * (N + 2);
    sw_queue *queue;
    sw_array *u_array;
    sw_array *next_array;
    sw_array *change_array;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, u, SW_F64, 1, cells, &u_array));
    SW_TRY(sw_array_set_resident(u_array, true));
    SW_TRY(sw_array_create(runner, SW_F64, 1, cells, &next_array));
    SW_TRY(sw_array_create(runner, SW_F64, 1, 1, &change_array));
    SW_TRY(sw_array_set_shape(u_array, with_edges));
    SW_TRY(sw_array_set_shape(next_array, with_edges));

    double change = INFINITY;
    for (int step = 1; change > 0.1; step++) {
        SW_TRY(sw_for_range(queue, &relax, inside, SW_ARGS(next_array, u_array)));
        SW_TRY(sw_for_range(queue, &update, inside, SW_ARGS(u_array, next_array, change_array)));
        SW_TRY(sw_array_read(change_array, 0, 1, &change));
        if (step % 100 == 0) {
            void *data;
            SW_TRY(sw_array_acquire(u_array, SW_READ, &data, NULL));
            printf("step %d: %.17g degrees, change %.17g\n", step, u[ROW][COLUMN], change);
            SW_TRY(sw_array_release(u_array));
        }
    }
    return SW_OK;
}

int main(void)
{
    for (int j = 1; j <= N; j++)
        u[0][j] = 100;
    sw_runner *runner;
    if (sw_runner_create(NULL, &runner) || solve(runner) || sw_runner_destroy(runner)) {
        fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    return 0;
}
