/* Moves values round a ring of cells that is cut among the ranks, and checks that none is lost.
 * Run it with any number of ranks: mpiexec -n 4 ./mpi_ring */
#include <starweave.h>
#include <starweave/mpi.h>
#include <stdlib.h>

enum {
    CELLS = 1000, /* per rank, followed by one ghost: the first cell of the rank to the right */
    STEPS = 50
};

static sw_status plan_ring(sw_runner *runner, sw_mpi_comm *comm, int rank, int ranks, sw_mpi_halo **halo)
{
    static int32_t first[] = {0};
    static int32_t ghost[] = {CELLS};
    sw_mpi_neighbour neighbours[] = {{.rank = (rank + ranks - 1) % ranks}, {.rank = (rank + 1) % ranks}};
    SW_TRY(sw_array_wrap(runner, first, SW_I32, 1, 1, &neighbours[0].owned));
    SW_TRY(sw_array_wrap(runner, ghost, SW_I32, 1, 1, &neighbours[1].ghosts));
    if (ranks > 2)
        return sw_mpi_halo_create(comm, neighbours, 2, halo);
    // Left and right are the same rank.
    neighbours[0].ghosts = neighbours[1].ghosts;
    return sw_mpi_halo_create(comm, neighbours, 1, halo);
}

static sw_status simulate(sw_runner *runner, sw_mpi_comm *comm, int rank, int ranks, int64_t *total)
{
    sw_queue *queue = NULL;
    sw_mpi_halo *halo = NULL;
    sw_array *field = NULL;
    sw_array *next_cell = NULL;
    sw_array *cells = NULL;
    sw_array *sum = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(plan_ring(runner, comm, rank, ranks, &halo));
    SW_TRY(sw_array_create(runner, SW_I64, 1, CELLS + 1, &field));
    SW_TRY(sw_array_create(runner, SW_I32, 1, CELLS, &next_cell));
    SW_TRY(sw_array_create(runner, SW_I64, 1, CELLS, &cells));
    SW_TRY(sw_array_wrap(runner, total, SW_I64, 1, 1, &sum));
    SW_TRY(sw_iota(queue, field, &(int64_t){(int64_t)rank * CELLS}, NULL));
    SW_TRY(sw_iota(queue, next_cell, &(int32_t){1}, NULL));

    for (int step = 0; step < STEPS; step++) {
        SW_TRY(sw_mpi_halo_exchange(queue, halo, &field, 1));
        SW_TRY(sw_gather(queue, cells, field, next_cell));
        SW_TRY(sw_copy_range(queue, field, 0, cells));
    }
    SW_TRY(sw_reduce(queue, sum, cells, SW_SUM));
    SW_TRY(sw_mpi_all_reduce(queue, comm, sum, sum, SW_SUM));
    return sw_array_destroy(sum);
}

static sw_status run(int rank, int ranks, int64_t *total)
{
    sw_runner *runner = NULL;
    sw_mpi_comm *comm = NULL;
    SW_TRY(sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &runner));
    SW_TRY(sw_mpi_comm_create(runner, MPI_COMM_WORLD, NULL, &comm));
    const sw_status status = simulate(runner, comm, rank, ranks, total);
    if (status != SW_OK) {
        sw_mpi_comm_abort(comm, sw_last_error()); // the other ranks get this text, and do not wait
        return status;
    }
    return sw_runner_destroy(runner);
}

int main(int argc, char **argv)
{
    int level = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int64_t total = 0;
    const sw_status status = run(rank, ranks, &total);
    if (status != SW_OK)
        fprintf(stderr, "rank %d: %s\n", rank, sw_last_error());
    MPI_Finalize();
    const int64_t all = (int64_t)ranks * CELLS;
    return status == SW_OK && total == all * (all - 1) / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
