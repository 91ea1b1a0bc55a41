/* Reductions across ranks: a send that starts the stages, and a receive of their result. */
#include "codelets/shared/combine/exact.h"
#include "lib/mpi/stages.h"
#include "lib/mpi/step.h"

#include <starweave/move.h>

/* If `part` is not `dst`, the result is one item. */
static sw_status submit(const sw_submission *call, sw_mpi_comm *comm, sw_array *dst, sw_array *part,
                        uint64_t purpose, sw_status status)
{
    const sw_terms terms = {.channel = SW_REDUCTION_CHANNEL,
                            .purpose = purpose == SW_SUM_FAST ? SW_SUM : purpose,
                            .noun = "the array",
                            .is_brief = part && sw_array_bytes(part) <= SW_LARGEST_BODY};
    const sw_messages result = {.terms = terms,
                                .count = 1,
                                .routes = &(sw_route){.rank = comm->rank},
                                .arrays = &dst,
                                .access = part == dst ? SW_READ_WRITE : SW_WRITE,
                                .lengths = part == dst ? NULL : &(uint64_t){1}};
    sw_message_submit(call, comm, terms, SW_READ, comm->rank, part, &status);
    sw_messages_submit(call, comm, &result, &status);
    return sw_call_end(call, status);
}

static sw_status check_operands(const sw_submission *call, const sw_mpi_comm *comm, const sw_array *dst,
                                const sw_array *src)
{
    return dst && src ? sw_call_check_open(call, comm)
                      : SW_REFUSE(call, SW_ERROR_ARGUMENT, "the %s is NULL", dst ? "source" : "destination");
}

sw_status sw_mpi_all_reduce(sw_queue *queue, sw_mpi_comm *comm, sw_array *dst, sw_array *src,
                            sw_reduction reduction)
{
    sw_submission call;
    sw_status status = sw_private_begin(&call, __func__, queue, comm ? comm->runner : NULL);
    if (!comm)
        return SW_REFUSE(&call, SW_ERROR_ARGUMENT, "comm is NULL");
    if (status == SW_OK)
        status = sw_mpi_check_reduction(&call, reduction);
    if (status == SW_OK)
        status = check_operands(&call, comm, dst, src);
    if (status == SW_OK && dst != src)
        status = sw_copy(sw_mpi_queue_of(&call, "all-reduce"), dst, src);
    return submit(&call, comm, dst, dst, reduction, status);
}

/* Order lock. An array that is made and destroyed for each call would cut every batch short. */
static sw_status find_sums(const sw_submission *call, sw_mpi_comm *comm, size_t width, sw_array **sums)
{
    for (size_t a = 0; a < comm->exact_sums.count; a++)
        if ((*sums = comm->exact_sums.items[a])->width == width * SW_EXACT_WORDS)
            return SW_OK;
    if (!SW_VECTOR_RESERVE(comm->exact_sums, 1))
        return SW_REFUSE(call, SW_ERROR_MEMORY, "out of memory");
    const sw_status status = sw_array_create(comm->runner, SW_I64, width * SW_EXACT_WORDS, 1, sums);
    if (status != SW_OK)
        return SW_REFUSE(call, status, "its exact sums have no room: %s", sw_last_error());
    comm->exact_sums.items[comm->exact_sums.count++] = *sums;
    return SW_OK;
}

static sw_status sum_exactly(const sw_submission *call, sw_mpi_comm *comm, const sw_array *dst, sw_array *src,
                             sw_array **sums)
{
    if (dst->scalar != src->scalar || dst->width != src->width)
        return SW_REFUSE(
            call, SW_ERROR_TYPE,
            "the destination has %s items of width %zu, but the source has %s items of width %zu",
            sw_scalar_name(dst->scalar), dst->width, sw_scalar_name(src->scalar), src->width);
    sw_order_lock();
    const sw_status status = find_sums(call, comm, src->width, sums);
    sw_order_unlock();
    return status == SW_OK ? sw_private_sum_exactly(call, *sums, src) : status;
}

sw_status sw_mpi_reduce(sw_queue *queue, sw_mpi_comm *comm, sw_array *dst, sw_array *src,
                        sw_reduction reduction)
{
    sw_submission call;
    sw_status status = sw_private_begin(&call, __func__, queue, comm ? comm->runner : NULL);
    if (!comm)
        return SW_REFUSE(&call, SW_ERROR_ARGUMENT, "comm is NULL");
    if (status == SW_OK && (reduction == SW_MINLOC || reduction == SW_MAXLOC))
        status = SW_REFUSE(&call, SW_ERROR_ARGUMENT, "SW_MINLOC and SW_MAXLOC have no position across ranks");
    if (status == SW_OK)
        status = check_operands(&call, comm, dst, src);
    if (status == SW_OK && reduction == SW_SUM_EXACT && src->scalar >= SW_F32) {
        sw_array *sums = NULL;
        status = sum_exactly(&call, comm, dst, src, &sums);
        return submit(&call, comm, dst, sums, sw_exact_purpose(src->scalar), status);
    }
    if (status == SW_OK)
        status = sw_reduce(sw_mpi_queue_of(&call, "reduce"), dst, src, reduction);
    return submit(&call, comm, dst, dst, reduction == SW_MIN || reduction == SW_MAX ? reduction : SW_SUM,
                  status);
}
