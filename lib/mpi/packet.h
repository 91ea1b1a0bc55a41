/* What ranks say to each other. Each pair has one ordered stream of packets in each direction.
 *
 * StarPU-MPI cannot cancel a receive, and aborts on a message that is larger than its buffer. So no receive
 * is posted for a particular message. A rank asks for a peer's next packet while it needs anything of that
 * peer, and one always comes: the message, a failure in its place, or a farewell. Large items follow outside
 * the stream, from array to array, once the receiver has accepted them. It does that in advance if it knows
 * what must come, because a progress thread that is copying answers no offers. */
#ifndef SW_MPI_PACKET_H
#define SW_MPI_PACKET_H

#include "lib/base/list.h"

#include <stdint.h>

typedef enum sw_packet_kind {
    SW_PACKET_ITEMS,    /* the body is the items */
    SW_PACKET_OFFER,    /* the items await an answer */
    SW_PACKET_FAILURE,  /* the body, if any, is the text */
    SW_PACKET_ACCEPT,   /* items of exactly this length and signature may be sent, with `tag` */
    SW_PACKET_DECLINE,  /* no items are wanted; the receive of an earlier acceptance's `tag` must get none */
    SW_PACKET_FAREWELL, /* the body is `length` sw_channel values, then an abort's text if there is one */
    SW_PACKET_END       /* the last of the stream */
} sw_packet_kind;

/* What both ends of a message must agree on. */
typedef struct sw_signature {
    uint64_t purpose; /* the reduction, or a digest of a halo's fields */
    uint32_t scalar;
    uint32_t width;
} sw_signature;

/* A message is known by its channel, which is its tag or stands for a kind of collective call, and by how
 * many were submitted to that channel before it. */
typedef struct sw_packet {
    sw_link link; /* for the receiver's use */
    uint32_t kind;
    uint32_t channel;
    uint64_t turn;
    uint64_t length;
    uint64_t body_size;
    int64_t tag; /* of StarPU-MPI, or 0 */
    sw_signature signature;
} sw_packet;

/* How many messages a rank has submitted on one channel to one peer. */
typedef struct sw_channel {
    uint64_t number;
    uint64_t sends;
    uint64_t receives;
} sw_channel;

enum {
    SW_LARGEST_BODY = 32 << 10, /* of items */
    SW_TEXT_SIZE = 1024
};

static inline char *sw_packet_body(const sw_packet *packet)
{
    return (char *)(packet + 1);
}

#endif
