/* A communicator's life: joining, leaving, and waiting for the other ranks to leave. */
#include "codelets/base/fp_environment.h"
#include "lib/mpi/message.h"

/* The lock. Nothing is sent until every farewell has been made. */
static bool make_farewells(sw_mpi_comm *comm, const char *reason)
{
    char text[SW_TEXT_SIZE] = "";
    if (reason)
        snprintf(text, sizeof text, "rank %d aborted: %s", comm->rank, reason);
    const size_t text_size = reason ? strlen(text) + 1 : 0;
    for (sw_peer *peer = comm->peers; peer < comm->peers + comm->size; peer++) {
        const size_t table_size = peer->channel_count * sizeof *peer->channels;
        free(peer->own_farewell);
        peer->own_farewell = malloc(sizeof(sw_packet) + table_size + text_size);
        if (!peer->own_farewell)
            return false;
        *peer->own_farewell = (sw_packet){
            .kind = SW_PACKET_FAREWELL, .length = peer->channel_count, .body_size = table_size + text_size};
        if (table_size > 0)
            memcpy(sw_packet_body(peer->own_farewell), peer->channels, table_size);
        memcpy(sw_packet_body(peer->own_farewell) + table_size, text, text_size);
    }
    return true;
}

static sw_status leave(const char *function, sw_mpi_comm *comm, const char *reason)
{
    pthread_mutex_lock(&comm->lock);
    const bool had_left = comm->has_left;
    const bool has_left = comm->has_left = had_left || make_farewells(comm, reason);
    pthread_mutex_unlock(&comm->lock);
    if (!has_left)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    if (!had_left)
        sw_protocol_depart(comm);
    return SW_OK;
}

static sw_status disconnect(const char *function, sw_mpi_comm *comm)
{
    SW_TRY(leave(function, comm, NULL));
    sw_chore_await(&comm->is_silent);
    // StarPU-MPI would wait for the tasks that exit() has left undone.
    if (comm->is_joined && sw_the_phase != SW_PHASE_ABANDONED)
        sw_service_leave();
    comm->is_joined = false;
    return SW_OK;
}

/* MPI_Finalize() deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
static int before_finalize(MPI_Comm self, int key, void *value, void *unused)
{
    (void)self, (void)key, (void)unused;
    sw_mpi_comm *comm = value;
    comm->finalize_key = MPI_KEYVAL_INVALID;
    // Other ranks would wait for ever for the messages that exit() has left undone.
    if (sw_the_phase == SW_PHASE_ABANDONED && comm->messages > 0)
        MPI_Abort(comm->wire, EXIT_FAILURE);
    if (sw_the_phase != SW_PHASE_FORKED)
        disconnect("MPI_Finalize", comm);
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
    SW_TRY(disconnect(function, comm));
    int key = comm->finalize_key;
    if (key != MPI_KEYVAL_INVALID) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, key);
        MPI_Comm_free_keyval(&key);
    }
    sw_halos_destroy(comm);
    sw_private_remove_destroy_hook(&comm->hook);
    const sw_status status = report_aborts(function, comm);
    for (sw_peer *peer = comm->peers; peer < comm->peers + comm->size; peer++) {
        sw_protocol_forget(peer);
        free(peer->channels);
    }
    pthread_mutex_destroy(&comm->lock);
    free(comm);
    return status;
}

static sw_status prepare_for_destroy(sw_destroy_hook *hook)
{
    return leave("sw_runner_destroy", SW_CONTAINER(hook, sw_mpi_comm, hook), NULL);
}

static sw_status destroy_with_runner(sw_destroy_hook *hook)
{
    return destroy("sw_runner_destroy", SW_CONTAINER(hook, sw_mpi_comm, hook));
}

static void set_up(sw_mpi_comm *comm, sw_runner *runner, MPI_Comm wire)
{
    comm->hook = (sw_destroy_hook){.prepare = prepare_for_destroy, .destroy = destroy_with_runner};
    comm->runner = runner;
    comm->wire = wire;
    comm->is_joined = true;
    MPI_Comm_rank(wire, &comm->rank);
    MPI_Comm_size(wire, &comm->size);
    pthread_mutex_init(&comm->lock, NULL);
    sw_list_init(&comm->halos);
    for (sw_peer *peer = comm->peers; peer < comm->peers + comm->size; peer++) {
        peer->comm = comm;
        sw_list_init(&peer->unclaimed);
        sw_list_init(&peer->receives);
        sw_list_init(&peer->offers);
        sw_list_init(&peer->acceptances);
    }
    comm->finalize_key = MPI_KEYVAL_INVALID;
    if (MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalize, &comm->finalize_key, NULL) ==
        MPI_SUCCESS)
        MPI_Comm_set_attr(MPI_COMM_SELF, comm->finalize_key, comm);
    sw_private_add_destroy_hook(runner, &comm->hook);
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
    sw_wire *wire = malloc(sizeof *wire);
    const sw_status own = created && wire ? check_arguments(__func__, runner, options, comm)
                                          : SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
    sw_status status = sw_mpi_agree(__func__, communicator, own);
    if (own == SW_OK && status == SW_OK)
        status = sw_mpi_check(__func__, MPI_Comm_dup(communicator, &wire->mpi));
    if (own != SW_OK || status != SW_OK) {
        free(created);
        free(wire);
        return status;
    }
    set_up(created, runner, wire->mpi);
    sw_service_join(wire, options && options->starpu_mpi_is_running ? communicator : MPI_COMM_NULL);
    *comm = created;
    return SW_OK;
}

sw_status sw_mpi_comm_abort(sw_mpi_comm *comm, const char *reason)
{
    SW_REQUIRE(comm);
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    return leave(__func__, comm, reason ? reason : "no reason was given");
}

sw_status sw_mpi_comm_destroy(sw_mpi_comm *comm)
{
    if (!comm)
        return SW_OK;
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    SW_TRY(sw_runner_may_wait(__func__, comm->runner));
    return destroy(__func__, comm);
}
