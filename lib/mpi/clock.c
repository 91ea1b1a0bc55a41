/* The job's clock is the time of day on the first rank. Each rank keeps to its own time of day, which is
 * exact within a node, but for as much as round trips to its parent in a tree prove it wrong. */
#include "lib/mpi/clock.h"

#include "codelets/base/clock.h"
#include "lib/private/private.h"

#include <sys/param.h>

enum {
    ROUND_TRIPS = 4,
    SECOND = 1000000000
};

static int64_t own_epoch(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec - sw_clock_nanoseconds();
}

static int64_t correct(int64_t epoch, MPI_Comm communicator, int parent)
{
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        int64_t told = 0;
        const int64_t asked = sw_clock_nanoseconds();
        MPI_Sendrecv(NULL, 0, MPI_BYTE, parent, 1, &told, 1, MPI_INT64_T, parent, 1, communicator,
                     MPI_STATUS_IGNORE);
        const int64_t answered = sw_clock_nanoseconds();
        epoch = MAX(told - answered, MIN(epoch, told - asked));
    }
    return epoch;
}

static void tell(int64_t epoch, MPI_Comm communicator, int child)
{
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        MPI_Recv(NULL, 0, MPI_BYTE, child, 1, communicator, MPI_STATUS_IGNORE);
        const int64_t now = epoch + sw_clock_nanoseconds();
        MPI_Send(&now, 1, MPI_INT64_T, child, 1, communicator);
    }
}

uint64_t sw_clocks_compare(MPI_Comm communicator)
{
    static atomic_int largest; /* of the communicators so far */
    int rank = 0;
    int size = 0;
    int rank_in_job = 0;
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_in_job);
    const int64_t epoch = rank == 0 ? own_epoch() : correct(own_epoch(), communicator, (rank - 1) / 2);
    for (int64_t child = 2 * (int64_t)rank + 1; child <= 2 * (int64_t)rank + 2 && child < size; child++)
        tell(epoch, communicator, (int)child);
    if (size > largest) {
        largest = size;
        sw_private_set_rank(rank_in_job, epoch);
    }
    int64_t now = epoch + sw_clock_nanoseconds();
    MPI_Bcast(&now, 1, MPI_INT64_T, 0, communicator);
    return (uint64_t)now;
}
