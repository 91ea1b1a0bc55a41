/* Refusals that the library's public functions share. */
#ifndef SW_MPI_CHECKS_H
#define SW_MPI_CHECKS_H

#include "lib/private/private.h"

#include <mpi.h>

enum {
    SW_TEXT_SIZE = 1024 /* of an error that goes to another rank */
};

/* Like realloc(), for the little that a message under way needs. Other ranks would wait for ever for one that
 * was dropped, so without memory this ends the job, as MPI itself does. */
void *sw_mpi_allocate(void *block, size_t bytes) __attribute__((returns_nonnull));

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
