/* A communicator's life: joining, leaving, and waiting for the other ranks to leave. */
#include "codelets/base/fp_environment.h"
#include "lib/mpi/clock.h"
#include "lib/mpi/gpu_aware.h"
#include "lib/mpi/halo.h"
#include "lib/mpi/progress.h"
#include "lib/mpi/step.h"

static void leave(sw_mpi_comm *comm, const char *reason)
{
    char text[SW_TEXT_SIZE] = "";
    if (reason)
        snprintf(text, sizeof text, "rank %d aborted: %s", comm->rank, reason);
    sw_order_lock();
    if (!comm->has_left) {
        sw_steps_refuse(comm);
        pthread_mutex_lock(&comm->lock);
        sw_protocol_say_farewell(comm, reason ? text : NULL);
        sw_progress_nudge(comm);
        pthread_mutex_unlock(&comm->lock);
    }
    sw_order_unlock();
}

static void disconnect(sw_mpi_comm *comm)
{
    if (!comm->is_connected)
        return;
    comm->is_connected = false;
    leave(comm, NULL);
    sw_progress_join(comm);
    sw_wire_close(&comm->wire);
}

/* Another rank may be waiting on any of them, and reach its own MPI_Finalize() only after that. */
static void leave_all(void)
{
    sw_order_lock();
    for (sw_mpi_comm *comm; (comm = sw_steps_any_admitted());)
        leave(comm, NULL);
    sw_order_unlock();
}

/* MPI_Finalize() deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
static int before_finalize(MPI_Comm self, int key, void *value, void *unused)
{
    (void)self, (void)key, (void)unused;
    sw_mpi_comm *comm = value;
    comm->finalize_key = MPI_KEYVAL_INVALID;
    // Other ranks would wait for ever for the messages that exit() has left undone.
    if (sw_the_phase == SW_PHASE_ABANDONED && comm->finished != comm->submitted)
        MPI_Abort(comm->wire.mpi, EXIT_FAILURE);
    if (sw_the_phase != SW_PHASE_FORKED && comm->is_connected) {
        leave_all();
        disconnect(comm);
    }
    return MPI_SUCCESS;
}

static sw_status report_aborts(const char *function, const sw_mpi_comm *comm)
{
    for (int rank = 0; rank < comm->size; rank++) {
        const char *text = sw_protocol_abort_text(&comm->peers[rank]);
        if (text && rank != comm->rank)
            return SW_FAIL(SW_ERROR_PEER, "%s: %s", function, text);
    }
    return SW_OK;
}

static sw_status destroy(const char *function, sw_mpi_comm *comm)
{
    disconnect(comm);
    int key = comm->finalize_key;
    if (key != MPI_KEYVAL_INVALID) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, key);
        MPI_Comm_free_keyval(&key);
    }
    sw_halos_destroy(comm);
    for (size_t a = 0; a < comm->exact_sums.count; a++)
        sw_array_destroy(comm->exact_sums.items[a]);
    free((void *)comm->exact_sums.items);
    sw_private_remove_destroy_hook(&comm->hook);
    const sw_status status = report_aborts(function, comm);
    for (sw_peer *peer = comm->peers; peer < comm->peers + comm->size; peer++) {
        free(peer->farewell);
        free(peer->channels);
    }
    sw_hash_table_free(&comm->unclaimed);
    sw_hash_table_free(&comm->waiting);
    pthread_cond_destroy(&comm->wake);
    pthread_mutex_destroy(&comm->lock);
    free(comm);
    return status;
}

static sw_status prepare_for_destroy(sw_destroy_hook *hook)
{
    leave(SW_CONTAINER(hook, sw_mpi_comm, hook), NULL);
    return SW_OK;
}

static sw_status destroy_with_runner(sw_destroy_hook *hook)
{
    return destroy("sw_runner_destroy", SW_CONTAINER(hook, sw_mpi_comm, hook));
}

/* Its thread has nothing to do until it has been connected. */
static sw_status set_up(const char *function, sw_mpi_comm *comm, sw_runner *runner)
{
    comm->hook = (sw_destroy_hook){.prepare = prepare_for_destroy, .destroy = destroy_with_runner};
    comm->runner = runner;
    comm->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    comm->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    sw_list_init(&comm->halos);
    sw_list_init(&comm->granted);
    sw_list_init(&comm->ended);
    SW_TRY(sw_gpu_aware_find(function, &comm->gpu));
    const int error = sw_progress_start(comm);
    return error ? SW_FAIL(SW_ERROR_MEMORY, "%s: cannot start a thread: %s", function, strerror(error))
                 : SW_OK;
}

static void connect_to(sw_mpi_comm *comm, MPI_Comm duplicate)
{
    MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_ARE_FATAL);
    comm->name = sw_clocks_compare(duplicate);
    MPI_Comm_rank(duplicate, &comm->rank);
    comm->wire = (sw_wire){.mpi = duplicate, .arrived = sw_protocol_arrived};
    MPI_Comm_dup(duplicate, &comm->wire.for_items);
    comm->is_connected = true;
    comm->finalize_key = MPI_KEYVAL_INVALID;
    if (MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalize, &comm->finalize_key, NULL) ==
        MPI_SUCCESS)
        MPI_Comm_set_attr(MPI_COMM_SELF, comm->finalize_key, comm);
    sw_private_add_destroy_hook(comm->runner, &comm->hook);
    sw_order_lock();
    sw_steps_admit(comm);
    sw_order_unlock();
}

static sw_status check_arguments(const char *function, const sw_runner *runner,
                                 const sw_mpi_comm_options *options, sw_mpi_comm *const *comm)
{
    if (!runner || !comm)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: %s is NULL", function, runner ? "comm" : "runner");
    static const sw_mpi_comm_options defaults;
    if (options && memcmp(options->reserved, defaults.reserved, sizeof defaults.reserved) != 0)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the options' reserved fields must be zero", function);
    return sw_runner_may_wait(function, runner);
}

sw_status sw_mpi_comm_create(sw_runner *runner, MPI_Comm communicator, const sw_mpi_comm_options *options,
                             sw_mpi_comm **comm)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    if (comm)
        *comm = NULL;
    SW_TRY(sw_mpi_check_communicator(__func__, communicator));
    int size = 0;
    MPI_Comm_size(communicator, &size);
    sw_mpi_comm *created = calloc(1, sizeof *created + (size_t)size * sizeof *created->peers);
    sw_status own = created ? check_arguments(__func__, runner, options, comm)
                            : SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
    if (own == SW_OK) {
        created->size = size;
        own = set_up(__func__, created, runner);
    }
    MPI_Comm duplicate = MPI_COMM_NULL;
    sw_status status = sw_mpi_agree(__func__, communicator, own);
    if (status == SW_OK)
        status = sw_mpi_check(__func__, MPI_Comm_dup(communicator, &duplicate));
    if (own == SW_OK && status != SW_OK)
        sw_progress_cancel(created);
    if (own != SW_OK || status != SW_OK) {
        free(created);
        return status;
    }
    connect_to(created, duplicate);
    *comm = created;
    return SW_OK;
}

sw_status sw_mpi_comm_abort(sw_mpi_comm *comm, const char *reason)
{
    SW_REQUIRE(comm);
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    leave(comm, reason ? reason : "no reason was given");
    return SW_OK;
}

sw_status sw_mpi_comm_destroy(sw_mpi_comm *comm)
{
    if (!comm)
        return SW_OK;
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    SW_TRY(sw_runner_may_wait(__func__, comm->runner));
    return destroy(__func__, comm);
}
