/* StarPU-MPI belongs to the process. It runs while any of this library's communicators does. */
#ifndef SW_MPI_SERVICE_H
#define SW_MPI_SERVICE_H

#include <mpi.h>
#include <stdbool.h>

/* A duplicate of a caller's communicator. */
typedef struct sw_wire {
    MPI_Comm mpi;
    struct sw_wire *next;
} sw_wire;

/* Takes over a wire from malloc(). `running_on` is the communicator that the program has started StarPU-MPI
 * on, or MPI_COMM_NULL. */
void sw_service_join(sw_wire *wire, MPI_Comm running_on);

/* Undoes one join, whose wire has fallen silent. */
void sw_service_leave(void);

#endif
