/* Refusals that the library's public functions share. */
#ifndef SW_MPI_CHECKS_H
#define SW_MPI_CHECKS_H

#include "lib/private/private.h"

#include <mpi.h>

/* Refuses unless MPI is running, with threads, and `communicator` is an intracommunicator. */
sw_status sw_mpi_check_communicator(const char *function, MPI_Comm communicator);

/* Turns the code from an MPI call into a status. */
sw_status sw_mpi_check(const char *function, int code);

/* Collective. Returns `status` if that is a failure, and else the lowest failing rank's as SW_ERROR_PEER. */
sw_status sw_mpi_agree(const char *function, MPI_Comm communicator, sw_status status);

/* Refuses all but SW_SUM, SW_SUM_FAST, SW_MIN and SW_MAX. */
sw_status sw_mpi_check_reduction(const sw_submission *call, sw_reduction reduction);

/* The call's queue, set to give the next operation the call's name, or else `name`, and its source line. */
sw_queue *sw_mpi_queue_of(const sw_submission *call, const char *name);

#endif
