/* Results climb a binomial tree to rank 0, which pairs ranks as sw_reduce() pairs items, and the total comes
 * back down it. So does any failure, which is how it reaches every rank. */
#include "lib/mpi/message.h"

#include <starweave/move.h>

sw_status sw_mpi_all_reduce(sw_queue *queue, sw_mpi_comm *comm, sw_array *dst, sw_array *src,
                            sw_reduction reduction)
{
    sw_submission call;
    sw_status status = sw_private_begin(&call, __func__, queue, comm ? comm->runner : NULL);
    if (!comm)
        return SW_REFUSE(&call, SW_ERROR_ARGUMENT, "comm is NULL");
    if (status == SW_OK)
        status = sw_mpi_check_reduction(&call, reduction);
    if (status == SW_OK && (!dst || !src))
        status = SW_REFUSE(&call, SW_ERROR_ARGUMENT, "the %s is NULL", dst ? "source" : "destination");
    // Only a copy checks the source where there is nothing to send.
    if (status == SW_OK && (dst != src || comm->size == 1))
        status = sw_copy(sw_mpi_queue_of(&call, "all-reduce"), dst, src);

    const int rank = comm->rank;
    const int parent = rank & (rank - 1);
    sw_message_terms terms = {.channel = SW_REDUCTION_CHANNEL,
                              .access = SW_READ_WRITE,
                              .noun = "the array",
                              .purpose = reduction == SW_SUM_FAST ? SW_SUM : reduction};
    long distance = 1;
    for (; !(rank & distance) && rank + distance < comm->size; distance *= 2) {
        terms.rank = rank + (int)distance;
        sw_message_submit(&call, comm, &terms, dst, &status);
    }
    if (rank > 0) {
        terms.rank = parent;
        terms.access = SW_READ;
        sw_message_submit(&call, comm, &terms, dst, &status);
        terms.access = SW_WRITE;
        sw_message_submit(&call, comm, &terms, dst, &status);
    }
    terms.access = SW_READ;
    while ((distance /= 2) > 0) {
        terms.rank = rank + (int)distance;
        sw_message_submit(&call, comm, &terms, dst, &status);
    }
    return sw_call_end(&call, status);
}
