#include "lib/mpi/checks.h"

#include <limits.h>

void *sw_mpi_allocate(void *block, size_t bytes)
{
    void *allocated = realloc(block, bytes);
    if (allocated)
        return allocated;
    fprintf(stderr, "starweave-mpi: there is no memory for the %zu bytes of a message under way\n", bytes);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

sw_status sw_mpi_check(const char *function, int code)
{
    if (code == MPI_SUCCESS)
        return SW_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return SW_FAIL(SW_ERROR_PEER, "%s: MPI failed: %s", function, text);
}

sw_status sw_mpi_check_communicator(const char *function, MPI_Comm communicator)
{
    SW_REQUIRE_OPEN_IN(function, SW_CALL_USES);
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return SW_FAIL(SW_ERROR_STATE, "%s: MPI %s", function,
                       ended ? "has been finalized" : "is not running; call MPI_Init_thread first");
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE)
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: MPI must be started with MPI_THREAD_MULTIPLE", function);
    if (communicator == MPI_COMM_NULL)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the communicator is MPI_COMM_NULL", function);
    int joins_two_groups = 0;
    SW_TRY(sw_mpi_check(function, MPI_Comm_test_inter(communicator, &joins_two_groups)));
    if (joins_two_groups)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: an intercommunicator cannot be used", function);
    return SW_OK;
}

sw_status sw_mpi_agree(const char *function, MPI_Comm communicator, sw_status status)
{
    int failing = INT_MAX;
    if (status != SW_OK)
        MPI_Comm_rank(communicator, &failing);
    SW_TRY(sw_mpi_check(function, MPI_Allreduce(MPI_IN_PLACE, &failing, 1, MPI_INT, MPI_MIN, communicator)));
    if (failing == INT_MAX)
        return status;
    char text[SW_TEXT_SIZE] = "";
    snprintf(text, sizeof text, "%s", sw_last_error());
    SW_TRY(sw_mpi_check(function, MPI_Bcast(text, sizeof text, MPI_CHAR, failing, communicator)));
    return status != SW_OK ? status
                           : SW_FAIL(SW_ERROR_PEER, "%s: rank %d failed: %s", function, failing, text);
}

sw_status sw_mpi_check_reduction(const sw_submission *call, sw_reduction reduction)
{
    if (reduction == SW_SUM || reduction == SW_SUM_FAST || reduction == SW_MIN || reduction == SW_MAX)
        return SW_OK;
    return SW_REFUSE(call, SW_ERROR_ARGUMENT, "the reduction is %d, not SW_SUM, SW_MIN or SW_MAX",
                     (int)reduction);
}

sw_queue *sw_mpi_queue_of(const sw_submission *call, const char *name)
{
    return sw_named(call->queue, *call->label.name ? call->label.name : name, call->label.file,
                    call->label.line);
}
