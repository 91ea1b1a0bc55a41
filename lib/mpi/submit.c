/* Submitting a message. protocol.c takes it from there. */
#include "lib/mpi/message.h"

/* The communicator's lock. NULL without memory. */
static sw_channel *find_channel(sw_peer *peer, uint32_t number)
{
    const size_t at = sw_channel_position(peer->channels, peer->channel_count, number);
    if (at < peer->channel_count && peer->channels[at].number == number)
        return &peer->channels[at];
    sw_channel *longer = realloc(peer->channels, (peer->channel_count + 1) * sizeof *longer);
    if (!longer)
        return NULL;
    memmove(longer + at + 1, longer + at, (peer->channel_count++ - at) * sizeof *longer);
    longer[at] = (sw_channel){.number = number};
    peer->channels = longer;
    return &longer[at];
}

static sw_status take_turn(sw_mpi_comm *comm, sw_message *message)
{
    pthread_mutex_lock(&comm->lock);
    const bool has_left = comm->has_left;
    sw_channel *channel = has_left ? NULL : find_channel(message->peer, message->terms.channel);
    if (channel) {
        message->turn = message->terms.access == SW_READ ? channel->sends++ : channel->receives++;
        comm->messages++;
    }
    pthread_mutex_unlock(&comm->lock);
    return channel ? SW_OK : has_left ? SW_ERROR_STATE : SW_ERROR_MEMORY;
}

static void granted(sw_host_acquire *acquire)
{
    sw_protocol_start(SW_CONTAINER(acquire, sw_message, acquire));
}

static sw_status acquire_array(const sw_submission *call, sw_message *message, sw_array *array)
{
    const sw_message_terms *terms = &message->terms;
    sw_array_info info;
    if (!array || sw_array_get_info(array, &info) != SW_OK)
        return SW_REFUSE(call, SW_ERROR_ARGUMENT, "%s is NULL", terms->noun);
    message->signature =
        (sw_signature){.purpose = terms->purpose, .scalar = info.scalar, .width = info.width};
    message->item_size = info.item_size;
    message->acquire = (sw_host_acquire){
        .granted = granted, .noun = terms->noun, .access = terms->access, .aside = terms->aside};
    return sw_private_acquire(call, &message->acquire, array);
}

void sw_message_submit(const sw_submission *call, sw_mpi_comm *comm, const sw_message_terms *terms,
                       sw_array *array, sw_status *status)
{
    if (sw_is_closed()) {
        *status = sw_closed_status(call->label.function, SW_CALL_USES);
        return;
    }
    sw_message *message = malloc(sizeof *message);
    if (message)
        *message = (sw_message){.terms = *terms, .peer = &comm->peers[terms->rank]};
    const sw_status turn = message ? take_turn(comm, message) : SW_ERROR_MEMORY;
    if (turn != SW_OK) {
        free(message);
        if (*status == SW_OK)
            *status =
                SW_REFUSE(call, turn, "%s",
                          turn == SW_ERROR_STATE ? "this rank has aborted the communicator, or finalized MPI"
                                                 : "out of memory");
        return;
    }
    if (*status == SW_OK)
        *status = acquire_array(call, message, array);
    if (*status != SW_OK) {
        message->refusal = terms->access == SW_READ ? strdup(sw_last_error()) : NULL;
        sw_protocol_start(message);
    }
} // NOLINT(clang-analyzer-unix.Malloc): the protocol frees the message once it has ended

sw_status sw_call_end(const sw_submission *call, sw_status status)
{
    if (status != SW_OK || !call->synchronous)
        return status;
    // These two say that the wait was refused, and the message is on its way all the same.
    const sw_status waited = sw_queue_wait(call->queue);
    return waited == SW_ERROR_DEADLOCK || waited == SW_ERROR_STATE ? SW_OK : waited;
}
