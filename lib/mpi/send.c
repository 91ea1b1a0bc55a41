/* Sending and receiving one array. */
#include "lib/mpi/step.h"

#include <starweave/move.h>

/* These refusals leave the message no turn to take. */
static sw_status check_address(const sw_submission *call, const sw_mpi_comm *comm, int rank, int tag)
{
    if (!comm)
        return SW_REFUSE(call, SW_ERROR_ARGUMENT, "comm is NULL");
    if (rank != MPI_PROC_NULL && (rank < 0 || rank >= comm->size))
        return SW_REFUSE(call, SW_ERROR_ARGUMENT, "there is no rank %d; the communicator has %d", rank,
                         comm->size);
    if (tag < 0 || tag > SW_MPI_MAX_TAG)
        return SW_REFUSE(call, SW_ERROR_ARGUMENT, "the tag is %d, but must be from 0 to %d", tag,
                         SW_MPI_MAX_TAG);
    return SW_OK;
}

static sw_status take_snapshot(const sw_submission *call, sw_runner *runner, sw_array *src,
                               sw_array **snapshot)
{
    sw_array_info info;
    size_t capacity = 0;
    SW_TRY(sw_array_get_info(src, &info));
    SW_TRY(sw_array_capacity(src, &capacity));
    SW_TRY(sw_array_create(runner, info.scalar, info.width, capacity, snapshot));
    return sw_copy(sw_mpi_queue_of(call, "send"), *snapshot, src);
}

sw_status sw_mpi_send(sw_queue *queue, sw_mpi_comm *comm, sw_array *src, int rank, int tag)
{
    sw_submission call;
    sw_status status = sw_private_begin(&call, __func__, queue, comm ? comm->runner : NULL);
    SW_TRY(check_address(&call, comm, rank, tag));
    if (rank == MPI_PROC_NULL)
        return status;
    // A synchronous queue cannot wait for the receive: that rank may be waiting for a send of its own.
    sw_array *snapshot = NULL;
    if (status == SW_OK && call.waits && src)
        status = take_snapshot(&call, comm->runner, src, &snapshot);
    const sw_terms terms = {.channel = (uint32_t)tag, .noun = "the source", .aside = snapshot};
    sw_message_submit(&call, comm, terms, SW_READ, rank, snapshot ? snapshot : src, &status);
    sw_array_destroy(snapshot);
    return status;
}

sw_status sw_mpi_receive(sw_queue *queue, sw_mpi_comm *comm, sw_array *dst, int rank, int tag)
{
    sw_submission call;
    sw_status status = sw_private_begin(&call, __func__, queue, comm ? comm->runner : NULL);
    SW_TRY(check_address(&call, comm, rank, tag));
    if (rank == MPI_PROC_NULL)
        return status;
    const sw_terms terms = {.channel = (uint32_t)tag, .noun = "the destination"};
    sw_message_submit(&call, comm, terms, SW_WRITE, rank, dst, &status);
    return sw_call_end(&call, status);
}
