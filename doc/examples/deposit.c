/* Deposits particles' masses on cells, totals them, and sorts the particles by cell, with the place where
 * each cell's particles start. */
#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 64,
    PARTICLES = 10000
};

static int32_t cell_of[PARTICLES];
static double mass[PARTICLES];
static double density[CELLS];
static double total;
static int32_t starts[CELLS];

static sw_status deposit(sw_runner *runner)
{
    sw_queue *queue = NULL;
    sw_array *cells = NULL;
    sw_array *masses = NULL;
    sw_array *densities = NULL;
    sw_array *sum = NULL;
    sw_array *counts = NULL;
    sw_array *ones = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, cell_of, SW_I32, 1, PARTICLES, &cells));
    SW_TRY(sw_array_wrap(runner, mass, SW_F64, 1, PARTICLES, &masses));
    SW_TRY(sw_array_wrap(runner, density, SW_F64, 1, CELLS, &densities));
    SW_TRY(sw_array_wrap(runner, &total, SW_F64, 1, 1, &sum));
    SW_TRY(sw_array_wrap(runner, starts, SW_I32, 1, CELLS, &counts));
    SW_TRY(sw_array_create(runner, SW_I32, 1, PARTICLES, &ones));

    SW_TRY(sw_scatter_combine(queue, densities, masses, cells, SW_SUM));
    SW_TRY(sw_reduce(queue, sum, densities, SW_SUM));

    SW_TRY(sw_fill(queue, ones, &(int32_t){1}));
    SW_TRY(sw_scatter_combine(queue, counts, ones, cells, SW_SUM));
    SW_TRY(sw_scan_exclusive(queue, counts, counts, SW_SUM));
    SW_TRY(sw_sort_by_key(queue, cells, masses, cells, masses, SW_ASCENDING));
    return sw_queue_wait(queue);
}

/* The sort is stable, so a plain loop over a cell's particles rounds exactly as the deposit did. */
static bool is_right(void)
{
    double sum = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        double in_cell = 0;
        for (int p = starts[cell]; p < PARTICLES && cell_of[p] == cell; p++)
            in_cell += mass[p];
        if (in_cell != density[cell])
            return false;
        sum += in_cell;
    }
    return sum > total - 1e-9 && sum < total + 1e-9;
}

int main(void)
{
    for (int p = 0; p < PARTICLES; p++) {
        cell_of[p] = p * 7919 % 1009 % CELLS;
        mass[p] = 1.0 / (p + 1);
    }
    sw_runner *runner = NULL;
    // Destroying the runner brings the results home to the wrapped memory.
    if (sw_runner_create(NULL, &runner) != SW_OK || deposit(runner) != SW_OK ||
        sw_runner_destroy(runner) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    printf("total mass %.17g\n", total);
    return is_right() ? EXIT_SUCCESS : EXIT_FAILURE;
}
