#include "lib/mpi/protocol.h"

#include "codelets/base/hash.h"

#include <float.h>
#include <inttypes.h>

uint64_t sw_message_number(const sw_message *message)
{
    const sw_key *key = &message->key;
    const uint64_t from = (uint64_t)(message->sends ? message->comm->rank : key->rank);
    const uint64_t to = (uint64_t)(message->sends ? key->rank : message->comm->rank);
    const uint64_t hash =
        sw_hash(sw_hash(sw_hash(message->comm->name, from << 32 | to), key->channel), key->turn);
    return key->channel == SW_REDUCTION_CHANNEL ? 0 : hash >> (64 - DBL_MANT_DIG);
}

void sw_message_fail(sw_message *message, sw_status status, const char *format, ...)
{
    if (message->status != SW_OK)
        return;
    message->status = status;
    message->text = sw_mpi_allocate(NULL, SW_TEXT_SIZE);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, SW_TEXT_SIZE, format, arguments);
    va_end(arguments);
}

static sw_packet *new_packet(sw_wire *wire, sw_packet header, const void *body)
{
    sw_packet *packet = sw_wire_new_packet(wire, header.body_size);
    *packet = header;
    if (body && header.body_size > 0)
        memcpy(sw_packet_body(packet), body, header.body_size);
    return packet;
}

static size_t bytes_of(const sw_message *message)
{
    return message->length * sw_signature_item_size(&message->signature);
}

/* To a packet's body, or from one. */
static void copy_items(sw_message *message, void *to, const void *from)
{
    const size_t bytes = bytes_of(message);
    if (bytes > 0 && !message->is_on_gpu)
        memcpy(to, from, bytes);
    const char *error =
        bytes > 0 && message->is_on_gpu ? sw_private_copy(message->comm->gpu, to, from, bytes) : NULL;
    if (error)
        sw_message_fail(message, SW_ERROR_DEVICE, "the GPU could not copy %s: %s", message->noun, error);
}

static void add_waiting(sw_message *message, sw_hash_table *table, sw_key key)
{
    message->entry.key = key;
    sw_hash_table_add(table, &message->entry);
    sw_list_append(&message->comm->peers[key.rank].waiting, &message->link);
}

static void remove_waiting(sw_message *message, sw_hash_table *table)
{
    sw_hash_table_take(table, message->entry.key);
    sw_list_remove(&message->link);
}

/* ---- Ranks that have left ---- */

const char *sw_protocol_abort_text(const sw_peer *peer)
{
    const sw_packet *farewell = peer->farewell;
    const size_t table_size = farewell->length * sizeof(sw_channel);
    return farewell->body_size > table_size ? sw_packet_body(farewell) + table_size : NULL;
}

bool sw_protocol_is_unmatched(const sw_mpi_comm *comm, sw_key key, bool sends)
{
    const sw_packet *farewell = comm->peers[key.rank].farewell;
    if (!farewell || key.channel == SW_REDUCTION_CHANNEL)
        return false;
    if (key.channel == SW_STAGE_CHANNEL)
        return key.turn >= farewell->entry.key.turn;
    const sw_channel *channels = (const sw_channel *)(farewell + 1);
    const size_t at = sw_channel_position(channels, farewell->length, key.channel);
    return at == farewell->length || channels[at].number != key.channel ||
           key.turn >= (sends ? channels[at].receives : channels[at].sends);
}

static bool fails_for_want_of_peer(sw_message *message)
{
    if (!sw_protocol_is_unmatched(message->comm, message->key, message->sends))
        return false;
    const char *text = sw_protocol_abort_text(&message->comm->peers[message->key.rank]);
    if (text)
        sw_message_fail(message, SW_ERROR_PEER, "%s", text);
    else
        sw_message_fail(message, SW_ERROR_PEER,
                        "rank %d has destroyed its communicator without the matching %s", message->key.rank,
                        message->key.channel == SW_STAGE_CHANNEL ? "reduction"
                        : message->sends                         ? "receive"
                                                                 : "send");
    return true;
}

/* MPI cannot take back a send, so the peer is asked to receive it all the same. */
static void take_farewell(sw_mpi_comm *comm, sw_packet *farewell)
{
    const int rank = farewell->entry.key.rank;
    sw_peer *peer = &comm->peers[rank];
    peer->farewell = farewell;
    sw_link failed;
    sw_list_init(&failed);
    for (sw_link *link = peer->waiting.next; link != &peer->waiting;) {
        sw_message *message = SW_CONTAINER(link, sw_message, link);
        link = link->next;
        if (!fails_for_want_of_peer(message))
            continue;
        if (message->sends) {
            const sw_packet request = {
                .kind = SW_PACKET_DISCARD, .tag = (int)message->entry.key.turn, .length = bytes_of(message)};
            sw_wire_send_packet(&comm->wire, rank, new_packet(&comm->wire, request, NULL));
        } else {
            remove_waiting(message, &comm->receives);
            sw_list_append(&failed, &message->link);
        }
    }
    while (!sw_list_is_empty(&failed)) {
        sw_message *message = SW_CONTAINER(sw_list_take_first(&failed), sw_message, link);
        message->ended(message);
    }
}

void sw_protocol_say_farewell(sw_mpi_comm *comm, const char *text)
{
    const sw_peer *self = &comm->peers[comm->rank];
    const size_t at = sw_channel_position(self->channels, self->channel_count, SW_REDUCTION_CHANNEL);
    const uint64_t reductions = at < self->channel_count ? self->channels[at].sends : 0;
    const size_t text_size = text ? strlen(text) + 1 : 0;
    for (int rank = 0; rank < comm->size; rank++) {
        const sw_peer *peer = &comm->peers[rank];
        const size_t table_size = peer->channel_count * sizeof *peer->channels;
        sw_packet *farewell = new_packet(&comm->wire,
                                         (sw_packet){.entry.key.turn = reductions,
                                                     .kind = SW_PACKET_FAREWELL,
                                                     .length = peer->channel_count,
                                                     .body_size = table_size + text_size},
                                         NULL);
        if (table_size > 0)
            memcpy(sw_packet_body(farewell), peer->channels, table_size);
        if (text)
            memcpy(sw_packet_body(farewell) + table_size, text, text_size);
        sw_wire_send_packet(&comm->wire, rank, farewell);
    }
    comm->said_farewell = true;
}

bool sw_protocol_wind_down(sw_mpi_comm *comm)
{
    if (comm->said_farewell && !comm->said_end && comm->messages == 0 && comm->reductions == 0) {
        comm->said_end = true;
        for (int rank = 0; rank < comm->size; rank++)
            sw_wire_send_packet(&comm->wire, rank,
                                new_packet(&comm->wire, (sw_packet){.kind = SW_PACKET_END}, NULL));
    }
    return comm->said_end && comm->ended_peers == comm->size && comm->wire.count == 0;
}

/* ---- Sending ---- */

sw_packet *sw_failure_packet(const sw_message *message, sw_status status)
{
    char text[SW_TEXT_SIZE];
    if (message->status == status)
        snprintf(text, sizeof text, "%s", message->text);
    else
        snprintf(text, sizeof text, "rank %d failed: %s", message->comm->rank, message->text);
    return new_packet(&message->comm->wire,
                      (sw_packet){.entry.key = message->key,
                                  .kind = SW_PACKET_FAILURE,
                                  .tag = status,
                                  .body_size = strlen(text) + 1},
                      text);
}

static void items_sent(sw_wire *wire, void *context)
{
    (void)wire;
    sw_message *message = context;
    remove_waiting(message, &message->comm->sends);
    message->ended(message);
}

static int unused_tag(sw_mpi_comm *comm, int rank)
{
    int *tag = &comm->peers[rank].latest_tag;
    do
        *tag = *tag % comm->greatest_tag + 1;
    while (sw_hash_table_find(&comm->sends, (sw_key){.rank = rank, .turn = (uint64_t)*tag}));
    return *tag;
}

static void start_send(sw_message *message)
{
    sw_mpi_comm *comm = message->comm;
    const int rank = message->key.rank;
    const size_t bytes = message->status == SW_OK ? bytes_of(message) : 0;
    const int tag = bytes > 0 && !sw_message_has_body(message) ? unused_tag(comm, rank) : 0;
    sw_packet *packet = new_packet(&comm->wire,
                                   (sw_packet){.entry.key = message->key,
                                               .kind = SW_PACKET_ITEMS,
                                               .tag = tag,
                                               .length = message->length,
                                               .body_size = tag ? 0 : bytes,
                                               .signature = message->signature},
                                   NULL);
    if (packet->body_size > 0)
        copy_items(message, sw_packet_body(packet), message->data);
    if (message->status != SW_OK) {
        free(packet);
        packet = sw_failure_packet(message, SW_ERROR_PEER);
    }
    sw_wire_send_packet(&comm->wire, rank, packet);
    if (!tag) {
        message->ended(message);
        return;
    }
    add_waiting(message, &comm->sends, (sw_key){.rank = rank, .turn = (uint64_t)tag});
    sw_wire_send(&comm->wire, rank, tag, message->data, bytes, (sw_completion){items_sent, message});
}

/* ---- Receiving ---- */

/* Fails the message unless the packet's items suit it. */
static void compare(sw_message *message, const sw_packet *packet)
{
    const sw_signature *own = &message->signature;
    const sw_signature *sent = &packet->signature;
    const int rank = message->key.rank;
    const bool is_reduction = message->key.channel >= SW_REDUCTION_CHANNEL;
    if (packet->kind == SW_PACKET_FAILURE)
        sw_message_fail(message, (sw_status)packet->tag, "%s", sw_packet_body(packet));
    else if (sent->purpose != own->purpose && is_reduction)
        sw_message_fail(message, SW_ERROR_ARGUMENT, "rank %d asks for another reduction", rank);
    else if (sent->purpose != own->purpose && message->key.channel == SW_MIGRATION_CHANNEL)
        sw_message_fail(message, SW_ERROR_TYPE, "rank %d migrates arrays of other types", rank);
    else if (sent->scalar != own->scalar || sent->width != own->width)
        sw_message_fail(message, SW_ERROR_TYPE,
                        "rank %d sent %s items of width %u, but %s has %s items of width %u", rank,
                        sw_scalar_name(sent->scalar), sent->width, message->noun, sw_scalar_name(own->scalar),
                        own->width);
    else if (sent->purpose != own->purpose)
        sw_message_fail(message, SW_ERROR_TYPE,
                        "rank %d exchanges fields of other types, or in the other direction", rank);
    else if (message->has_fixed_length && packet->length != message->length && message->unit)
        sw_message_fail(message, SW_ERROR_LENGTH,
                        "rank %d lists %" PRIu64 " items for this rank, but the list here has %" PRIu64, rank,
                        packet->length / message->unit, message->length / message->unit);
    else if (message->has_fixed_length && packet->length != message->length)
        sw_message_fail(message, SW_ERROR_LENGTH, "rank %d has %" PRIu64 " items, but this rank has %" PRIu64,
                        rank, packet->length, message->length);
    else if (packet->length > message->capacity)
        sw_message_fail(message, SW_ERROR_CAPACITY,
                        "%s is too small: rank %d sent %" PRIu64 " items, but its capacity is %" PRIu64,
                        message->noun, rank, packet->length, message->capacity);
}

static void items_received(sw_wire *wire, void *context)
{
    (void)wire;
    sw_message *message = context;
    message->ended(message);
}

static void items_discarded(sw_wire *wire, void *items)
{
    (void)wire;
    free(items);
}

static void discard(sw_wire *wire, int rank, int tag, size_t bytes)
{
    void *items = sw_mpi_allocate(NULL, bytes);
    sw_wire_receive(wire, rank, tag, items, bytes, (sw_completion){items_discarded, items});
}

static void deliver(sw_message *message, sw_packet *packet)
{
    sw_wire *wire = &message->comm->wire;
    const int tag = packet->kind == SW_PACKET_ITEMS ? packet->tag : 0;
    compare(message, packet);
    message->length = packet->length;
    const bool suits = message->status == SW_OK;
    if (tag && suits)
        sw_wire_receive(wire, message->key.rank, tag, message->data, bytes_of(message),
                        (sw_completion){items_received, message});
    else if (tag)
        discard(wire, message->key.rank, tag, packet->length * sw_signature_item_size(&packet->signature));
    else if (suits)
        copy_items(message, message->data, sw_packet_body(packet));
    sw_wire_free_packet(wire, packet);
    if (!tag || !suits)
        message->ended(message);
}

void sw_protocol_start(sw_message *message)
{
    sw_entry *arrived = message->sends ? NULL : sw_hash_table_take(&message->comm->unclaimed, message->key);
    if (arrived)
        deliver(message, (sw_packet *)arrived);
    else if (fails_for_want_of_peer(message))
        message->ended(message);
    else if (message->sends)
        start_send(message);
    else
        add_waiting(message, &message->comm->receives, message->key);
}

static void take_message(sw_mpi_comm *comm, sw_packet *packet)
{
    sw_entry *waiting = sw_hash_table_find(&comm->receives, packet->entry.key);
    if (!waiting) {
        sw_hash_table_add(&comm->unclaimed, &packet->entry);
        return;
    }
    sw_message *message = SW_CONTAINER(waiting, sw_message, entry);
    remove_waiting(message, &comm->receives);
    deliver(message, packet);
}

void sw_protocol_arrived(sw_wire *wire, void *arrival)
{
    sw_mpi_comm *comm = SW_CONTAINER(wire, sw_mpi_comm, wire);
    sw_packet *packet = arrival;
    if (packet->kind == SW_PACKET_ITEMS || packet->kind == SW_PACKET_FAILURE) {
        take_message(comm, packet);
    } else if (packet->kind == SW_PACKET_FAREWELL) {
        take_farewell(comm, packet);
    } else {
        if (packet->kind == SW_PACKET_DISCARD)
            discard(wire, packet->entry.key.rank, packet->tag, packet->length);
        comm->ended_peers += packet->kind == SW_PACKET_END;
        free(packet);
    }
}
