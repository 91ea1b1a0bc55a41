/* Matching messages with packets; see packet.h. All that is static here runs in chores. */
#include "lib/mpi/message.h"

#include "lib/mpi/carrier.h"

#include <inttypes.h>

static void packet_arrived(sw_chore *chore);
static void packet_sent(sw_chore *chore);

static int rank_of(const sw_peer *peer)
{
    return (int)(peer - peer->comm->peers);
}

static bool sends(const sw_message *message)
{
    return message->terms.access == SW_READ;
}

/* ---- The stream ---- */

static sw_carrier *take_carrier(sw_mpi_comm *comm, void *owner, void (*ended)(sw_chore *chore), void *data,
                                size_t bytes)
{
    comm->carriers++;
    return sw_carrier_take(owner, ended, data, bytes);
}

static void give_back(sw_mpi_comm *comm, sw_carrier *carrier)
{
    comm->carriers--;
    sw_carrier_give_back(carrier);
}

/* Takes over a packet from malloc(). */
static void send_packet(sw_peer *peer, sw_packet *packet)
{
    sw_carrier *carrier =
        take_carrier(peer->comm, peer, packet_sent, packet, sizeof *packet + packet->body_size);
    sw_carrier_send(carrier, peer->comm->wire, rank_of(peer), SW_STREAM_TAG);
}

/* This cannot fail, so every message can be answered. */
static void send_header(sw_peer *peer, sw_packet header)
{
    sw_carrier *carrier = take_carrier(peer->comm, peer, packet_sent, NULL, sizeof header);
    carrier->header = header;
    carrier->data = &carrier->header;
    sw_carrier_send(carrier, peer->comm->wire, rank_of(peer), SW_STREAM_TAG);
}

/* False without memory. */
static bool send_with_body(sw_peer *peer, sw_packet header, const void *body, size_t size)
{
    sw_packet *packet = malloc(sizeof *packet + size);
    if (!packet)
        return false;
    *packet = header;
    packet->body_size = size;
    if (size > 0)
        memcpy(sw_packet_body(packet), body, size);
    send_packet(peer, packet);
    return true;
}

/* Every chore ends here: it asks for the next packet if one is needed, and notices when all is over. */
static void carry_on(sw_peer *peer)
{
    sw_mpi_comm *comm = peer->comm;
    const bool needed =
        comm->said_farewell || !sw_list_is_empty(&peer->receives) || !sw_list_is_empty(&peer->offers);
    if (needed && !peer->is_heard && !peer->has_ended) {
        peer->is_heard = true;
        sw_carrier_receive(take_carrier(comm, peer, packet_arrived, NULL, 0), comm->wire, rank_of(peer),
                           SW_STREAM_TAG);
    }
    if (comm->said_farewell && comm->messages == 0 && !comm->has_ended) {
        comm->has_ended = true;
        for (sw_peer *other = comm->peers; other < comm->peers + comm->size; other++)
            send_header(other, (sw_packet){.kind = SW_PACKET_END});
    }
    comm->is_silent = comm->has_ended && comm->ended_peers == comm->size && comm->carriers == 0;
}

static void packet_sent(sw_chore *chore)
{
    sw_carrier *carrier = SW_CONTAINER(chore, sw_carrier, ended);
    sw_peer *peer = carrier->owner;
    if (carrier->data != &carrier->header)
        free(carrier->data);
    give_back(peer->comm, carrier);
    carry_on(peer);
}

/* ---- Ending a message ---- */

static void emptied(sw_chore *chore)
{
    sw_carrier *carrier = SW_CONTAINER(chore, sw_carrier, ended);
    sw_peer *peer = carrier->owner;
    give_back(peer->comm, carrier);
    carry_on(peer);
}

static sw_packet header_of(const sw_message *message, sw_packet_kind kind, uint64_t length)
{
    return (sw_packet){.kind = kind,
                       .channel = message->terms.channel,
                       .turn = message->turn,
                       .length = length,
                       .signature = message->signature};
}

/* The peer sends no items that would not suit, so the array is safe from a receive that is left posted. */
static void withdraw_acceptance(const sw_message *message)
{
    message->inlet->owner = message->peer;
    message->inlet->ended.run = emptied;
    sw_packet header = header_of(message, SW_PACKET_DECLINE, 0);
    header.tag = message->inlet->tag;
    send_header(message->peer, header);
}

static void finish(sw_message *message)
{
    if (message->inlet)
        withdraw_acceptance(message);
    if (message->acquire.record)
        sw_private_release(&message->acquire, &message->outcome);
    message->peer->comm->messages--;
    free(message->staging);
    free(message->refusal);
    free(message);
}

SW_PRINTF(3) static void fail(sw_message *message, sw_status status, const char *format, ...)
{
    char text[SW_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    message->outcome.status = status;
    message->outcome.text = text;
    finish(message);
}

const char *sw_protocol_abort_text(const sw_peer *peer)
{
    const sw_packet *farewell = peer->farewell;
    const size_t table_size = farewell->length * sizeof(sw_channel);
    return farewell->body_size > table_size ? sw_packet_body(farewell) + table_size : NULL;
}

/* Ends a message that is in no list, if its peer has left without submitting the other half. */
static bool fails_for_want_of_peer(sw_message *message)
{
    const sw_peer *peer = message->peer;
    if (!peer->farewell)
        return false;
    const sw_channel *channels = (const sw_channel *)(peer->farewell + 1);
    const size_t at = sw_channel_position(channels, peer->farewell->length, message->terms.channel);
    if (at < peer->farewell->length && channels[at].number == message->terms.channel &&
        message->turn < (sends(message) ? channels[at].receives : channels[at].sends))
        return false;
    const char *text = sw_protocol_abort_text(peer);
    if (text)
        fail(message, SW_ERROR_PEER, "%s", text);
    else
        fail(message, SW_ERROR_PEER, "rank %d has destroyed its communicator without the matching %s",
             rank_of(peer), sends(message) ? "receive" : "send");
    return true;
}

static void items_moved(sw_chore *chore)
{
    sw_carrier *carrier = SW_CONTAINER(chore, sw_carrier, ended);
    sw_message *message = carrier->owner;
    sw_peer *peer = message->peer;
    give_back(peer->comm, carrier);
    message->inlet = NULL;
    if (message->staging)
        sw_private_combine(message->acquire.data, message->staging,
                           message->acquire.length * message->signature.width, message->signature.scalar,
                           message->terms.purpose);
    // Items may overtake their offer.
    if (!message->accepted_early)
        finish(message);
    carry_on(peer);
}

static bool is_for(const sw_packet *packet, uint32_t channel, uint64_t turn)
{
    return packet->turn == turn && packet->channel == channel;
}

static sw_packet *take_kept(sw_link *packets, uint32_t channel, uint64_t turn)
{
    SW_FOR_EACH (sw_packet, packet, packets, link) {
        if (is_for(packet, channel, turn)) {
            sw_list_remove(&packet->link);
            return packet;
        }
    }
    return NULL;
}

/* ---- Sending ---- */

/* Sends an offer's items if they are what was accepted. Otherwise a refusal will follow. */
static void take_acceptance(sw_message *message, sw_packet *acceptance)
{
    sw_peer *peer = message->peer;
    if (acceptance->length == message->acquire.length &&
        memcmp(&acceptance->signature, &message->signature, sizeof message->signature) == 0) {
        message->outcome.started = starpu_timing_now();
        sw_carrier *carrier = take_carrier(peer->comm, message, items_moved, message->acquire.data,
                                           message->acquire.length * message->item_size);
        sw_carrier_send(carrier, peer->comm->wire, rank_of(peer), acceptance->tag);
    } else {
        sw_list_append(&peer->offers, &message->link);
    }
    sw_packet_free(acceptance);
}

/* `message` is the offer, if there was one. */
static void take_refusal(sw_peer *peer, sw_message *message, sw_packet *refusal)
{
    if (message) {
        message->outcome.length = 0;
        finish(message);
    }
    if (refusal->tag) {
        sw_packet_free(take_kept(&peer->acceptances, refusal->channel, refusal->turn));
        sw_carrier_send(take_carrier(peer->comm, peer, emptied, peer, 0), peer->comm->wire, rank_of(peer),
                        refusal->tag);
    }
    sw_packet_free(refusal);
}

static void send_failure(sw_message *message)
{
    const sw_host_acquire *acquire = &message->acquire;
    const char *cause = acquire->record    ? acquire->first_cause
                        : message->refusal ? message->refusal
                                           : "out of memory";
    char text[SW_TEXT_SIZE];
    if (acquire->mark == SW_ERROR_PEER)
        snprintf(text, sizeof text, "%s", cause);
    else
        snprintf(text, sizeof text, "rank %d failed: %s", message->peer->comm->rank, cause);
    const sw_packet header = header_of(message, SW_PACKET_FAILURE, 0);
    if (!send_with_body(message->peer, header, text, strlen(text) + 1))
        send_header(message->peer, header);
    finish(message);
}

static void start_send(sw_message *message)
{
    const sw_host_acquire *acquire = &message->acquire;
    const size_t bytes = acquire->length * message->item_size;
    message->outcome = (sw_host_outcome){.length = acquire->length, .started = starpu_timing_now()};
    if (!acquire->record || acquire->mark != SW_OK) {
        send_failure(message);
    } else if (bytes <= SW_LARGEST_BODY &&
               send_with_body(message->peer, header_of(message, SW_PACKET_ITEMS, acquire->length),
                              acquire->data, bytes)) {
        finish(message);
    } else {
        send_header(message->peer, header_of(message, SW_PACKET_OFFER, acquire->length));
        sw_packet *acceptance = take_kept(&message->peer->acceptances, message->terms.channel, message->turn);
        if (acceptance)
            take_acceptance(message, acceptance);
        else
            sw_list_append(&message->peer->offers, &message->link);
    }
}

/* ---- Receiving ---- */

/* Ends the message unless the packet's items suit it. */
static bool suits(sw_message *message, const sw_packet *packet)
{
    const sw_message_terms *terms = &message->terms;
    const sw_host_acquire *acquire = &message->acquire;
    const sw_signature *signature = &message->signature;
    const int rank = terms->rank;
    if (!acquire->record || acquire->mark != SW_OK)
        finish(message);
    else if (packet->kind == SW_PACKET_FAILURE && packet->body_size == 0)
        fail(message, SW_ERROR_PEER, "rank %d failed, and is out of memory", rank);
    else if (packet->kind == SW_PACKET_FAILURE)
        fail(message, SW_ERROR_PEER, "%s", sw_packet_body(packet));
    else if (packet->signature.scalar != signature->scalar || packet->signature.width != signature->width)
        fail(message, SW_ERROR_TYPE, "rank %d sent %s items of width %u, but %s has %s items of width %u",
             rank, sw_scalar_name(packet->signature.scalar), packet->signature.width, terms->noun,
             sw_scalar_name(signature->scalar), signature->width);
    else if (packet->signature.purpose != signature->purpose && terms->channel == SW_HALO_CHANNEL)
        fail(message, SW_ERROR_TYPE, "rank %d exchanges fields of other types, or in the other direction",
             rank);
    else if (packet->signature.purpose != signature->purpose)
        fail(message, SW_ERROR_ARGUMENT, "rank %d asks for another reduction", rank);
    else if (terms->unit && packet->length != terms->unit * terms->units)
        fail(message, SW_ERROR_LENGTH,
             "rank %d lists %" PRIu64 " items for this rank, but the list here has %zu", rank,
             packet->length / terms->unit, terms->units);
    else if (terms->access == SW_READ_WRITE && packet->length != acquire->length)
        fail(message, SW_ERROR_LENGTH, "rank %d has %" PRIu64 " items, but this rank has %" PRIu64, rank,
             packet->length, acquire->length);
    else if (packet->length > acquire->capacity)
        fail(message, SW_ERROR_CAPACITY,
             "%s is too small: rank %d sent %" PRIu64 " items, but its capacity is %" PRIu64, terms->noun,
             rank, packet->length, acquire->capacity);
    else
        return true;
    return false;
}

/* The receive is posted before the acceptance leaves, so StarPU-MPI never buffers the items. */
static void accept_items(sw_message *message, uint64_t length)
{
    sw_peer *peer = message->peer;
    message->inlet = take_carrier(peer->comm, message, items_moved,
                                  message->staging ? message->staging : message->acquire.data,
                                  length * message->item_size);
    sw_packet header = header_of(message, SW_PACKET_ACCEPT, length);
    header.tag = message->inlet->tag;
    sw_carrier_receive(message->inlet, peer->comm->wire, rank_of(peer), header.tag);
    send_header(peer, header);
}

/* False if the offer remains to be refused. */
static bool take_offer(sw_message *message, const sw_packet *offer)
{
    const bool answered = message->accepted_early;
    const size_t bytes = offer->length * message->item_size;
    if (!suits(message, offer))
        return answered;
    message->accepted_early = false;
    if (answered && !message->inlet) {
        finish(message);
    } else if (message->terms.access == SW_READ_WRITE && !(message->staging = malloc(bytes))) {
        fail(message, SW_ERROR_MEMORY, "there is no memory for %zu bytes from rank %d", bytes,
             message->terms.rank);
        return false;
    } else if (!answered) {
        accept_items(message, offer->length);
    }
    return true;
}

static void take_items(sw_message *message, const sw_packet *packet)
{
    if (message->terms.access == SW_READ_WRITE)
        sw_private_combine(message->acquire.data, sw_packet_body(packet),
                           packet->length * message->signature.width, message->signature.scalar,
                           message->terms.purpose);
    else if (packet->body_size > 0)
        memcpy(message->acquire.data, sw_packet_body(packet), packet->body_size);
    finish(message);
}

static void deliver(sw_message *message, sw_packet *packet)
{
    sw_peer *peer = message->peer;
    const sw_packet refusal = header_of(message, SW_PACKET_DECLINE, 0);
    message->outcome = (sw_host_outcome){.length = packet->length, .started = starpu_timing_now()};
    if (packet->kind != SW_PACKET_OFFER) {
        if (suits(message, packet))
            take_items(message, packet);
    } else if (!take_offer(message, packet)) {
        send_header(peer, refusal);
    }
    sw_packet_free(packet);
}

static void start_receive(sw_message *message)
{
    sw_packet *packet = take_kept(&message->peer->unclaimed, message->terms.channel, message->turn);
    if (packet) {
        deliver(message, packet);
        return;
    }
    sw_list_append(&message->peer->receives, &message->link);
    const size_t expected = message->terms.unit * message->terms.units;
    message->accepted_early = message->acquire.record && expected > SW_LARGEST_BODY;
    if (message->accepted_early)
        accept_items(message, expected);
}

/* ---- What sets all this off ---- */

static sw_message *take_message(sw_link *messages, const sw_packet *packet)
{
    SW_FOR_EACH (sw_message, message, messages, link) {
        if (is_for(packet, message->terms.channel, message->turn)) {
            sw_list_remove(&message->link);
            return message;
        }
    }
    return NULL;
}

static void fail_the_unmatched(sw_link *messages)
{
    size_t count = 0;
    for (const sw_link *link = messages->next; link != messages; link = link->next)
        count++;
    for (; count > 0; count--) {
        sw_message *message = SW_CONTAINER(messages->next, sw_message, link);
        sw_list_remove(&message->link);
        if (!fails_for_want_of_peer(message))
            sw_list_append(messages, &message->link);
    }
}

static void take_packet(sw_peer *peer, sw_packet *packet)
{
    if (packet->kind == SW_PACKET_FAREWELL) {
        peer->farewell = packet;
        fail_the_unmatched(&peer->receives);
        fail_the_unmatched(&peer->offers);
    } else if (packet->kind == SW_PACKET_END) {
        peer->has_ended = true;
        peer->comm->ended_peers++;
        sw_packet_free(packet);
    } else if (packet->kind == SW_PACKET_DECLINE) {
        take_refusal(peer, take_message(&peer->offers, packet), packet);
    } else if (packet->kind == SW_PACKET_ACCEPT) {
        sw_message *offered = take_message(&peer->offers, packet);
        if (offered)
            take_acceptance(offered, packet);
        else
            sw_list_append(&peer->acceptances, &packet->link);
    } else {
        sw_message *waiting = take_message(&peer->receives, packet);
        if (waiting)
            deliver(waiting, packet);
        else
            sw_list_append(&peer->unclaimed, &packet->link);
    }
}

static void packet_arrived(sw_chore *chore)
{
    sw_carrier *carrier = SW_CONTAINER(chore, sw_carrier, ended);
    sw_peer *peer = carrier->owner;
    sw_packet *packet = carrier->data;
    give_back(peer->comm, carrier);
    peer->is_heard = false;
    take_packet(peer, packet);
    carry_on(peer);
}

static void start(sw_chore *chore)
{
    sw_message *message = SW_CONTAINER(chore, sw_message, ready);
    sw_peer *peer = message->peer;
    if (!fails_for_want_of_peer(message))
        (sends(message) ? start_send : start_receive)(message);
    carry_on(peer);
}

void sw_protocol_start(sw_message *message)
{
    message->ready.run = start;
    sw_chore_post(&message->ready);
}

static void depart(sw_chore *chore)
{
    sw_mpi_comm *comm = SW_CONTAINER(chore, sw_mpi_comm, departure);
    for (sw_peer *peer = comm->peers; peer < comm->peers + comm->size; peer++)
        send_packet(peer, peer->own_farewell);
    comm->said_farewell = true;
    for (sw_peer *peer = comm->peers; peer < comm->peers + comm->size; peer++)
        carry_on(peer);
}

void sw_protocol_depart(sw_mpi_comm *comm)
{
    comm->departure.run = depart;
    sw_chore_post(&comm->departure);
}

void sw_protocol_forget(sw_peer *peer)
{
    for (sw_link *link = peer->unclaimed.next; link != &peer->unclaimed;) {
        sw_packet *packet = SW_CONTAINER(link, sw_packet, link);
        link = link->next;
        sw_packet_free(packet);
    }
    sw_packet_free(peer->farewell);
}
