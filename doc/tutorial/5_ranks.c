/* Step 5: each MPI rank works on its own rows. Run it on at most N ranks. */
#include <math.h>
#include <starweave.h>
#include <starweave/mpi.h>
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

/* Lists the positions of a row's cells, in an array whose rows count from 0. */
static sw_status list_row(sw_runner *runner, sw_queue *queue, int row, sw_array **list)
{
    const int32_t first = row * (N + 2);
    SW_TRY(sw_array_create(runner, SW_I32, 1, N + 2, list));
    return sw_iota(queue, *list, &first, NULL);
}

static sw_status solve(sw_runner *runner, sw_mpi_comm *comm, int rank, int ranks)
{
    const int top = 1 + N * rank / ranks;
    const int end = 1 + N * (rank + 1) / ranks;
    const int rows = end - top;
    const sw_range inside = sw_range_2d(top, end, 1, N + 1);
    const sw_range with_edges = sw_range_2d(top - 1, end + 1, 0, N + 2);
    const size_t cells = (size_t)(rows + 2) * (N + 2);
    sw_queue *queue;
    sw_array *u_array;
    sw_array *next_array;
    sw_array *change_array;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, u[top - 1], SW_F64, 1, cells, &u_array));
    SW_TRY(sw_array_set_resident(u_array, true));
    SW_TRY(sw_array_create(runner, SW_F64, 1, cells, &next_array));
    SW_TRY(sw_array_create(runner, SW_F64, 1, 1, &change_array));
    SW_TRY(sw_array_set_shape(u_array, with_edges));
    SW_TRY(sw_array_set_shape(next_array, with_edges));

    sw_mpi_neighbour neighbours[] = {{.rank = rank - 1}, {.rank = rank + 1}};
    SW_TRY(list_row(runner, queue, 0, &neighbours[0].ghosts));
    SW_TRY(list_row(runner, queue, 1, &neighbours[0].owned));
    SW_TRY(list_row(runner, queue, rows, &neighbours[1].owned));
    SW_TRY(list_row(runner, queue, rows + 1, &neighbours[1].ghosts));
    const bool has_above = rank > 0;
    const bool has_below = rank < ranks - 1;
    sw_mpi_halo *halo;
    SW_TRY(sw_mpi_halo_create(comm, has_above ? neighbours : neighbours + 1, has_above + has_below, &halo));

    double change = INFINITY;
    for (int step = 1; change > 0.1; step++) {
        SW_TRY(sw_mpi_halo_exchange(queue, halo, &u_array, 1));
        SW_TRY(sw_for_range(queue, &relax, inside, SW_ARGS(next_array, u_array)));
        SW_TRY(sw_for_range(queue, &update, inside, SW_ARGS(u_array, next_array, change_array)));
        SW_TRY(sw_mpi_all_reduce(queue, comm, change_array, change_array, SW_MAX));
        SW_TRY(sw_array_read(change_array, 0, 1, &change));
        if (step % 100 == 0 && top <= ROW && ROW < end) {
            void *data;
            SW_TRY(sw_array_acquire(u_array, SW_READ, &data, NULL));
            printf("step %d: %.17g degrees, change %.17g\n", step, u[ROW][COLUMN], change);
            SW_TRY(sw_array_release(u_array));
        }
    }
    return SW_OK;
}

int main(int argc, char **argv)
{
    for (int j = 1; j <= N; j++)
        u[0][j] = 100;
    int level;
    int rank;
    int ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    sw_runner *runner;
    sw_mpi_comm *comm;
    if (sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &runner) ||
        sw_mpi_comm_create(runner, MPI_COMM_WORLD, NULL, &comm) || solve(runner, comm, rank, ranks) ||
        sw_runner_destroy(runner)) {
        fprintf(stderr, "rank %d: %s\n", rank, sw_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return MPI_Finalize();
}
