/* What ranks say to each other. A message is one packet, and large items follow it, from array to array.
 *
 * A rank's messages become ready in any order, so they are matched by the key in the packet, not by MPI's
 * tags. And something always comes for a receive: the items, a failure in their place, or a farewell. */
#ifndef SW_MPI_PACKET_H
#define SW_MPI_PACKET_H

#include "lib/mpi/hash_table.h"

typedef enum sw_packet_kind {
    SW_PACKET_ITEMS,   /* they are the body, or follow with `tag` */
    SW_PACKET_FAILURE, /* the body is the text, and `tag` the status */
    SW_PACKET_DISCARD, /* to a rank that has left: it must receive `length` bytes with `tag`, and drop them */
    SW_PACKET_FAREWELL, /* the body is `length` sw_channel values, then an abort's text if there is one */
    SW_PACKET_END       /* the last */
} sw_packet_kind;

/* What both ends of a message must agree on. */
typedef struct sw_signature {
    uint64_t purpose; /* the reduction, or a digest of a halo's fields */
    uint32_t scalar;
    uint32_t width;
} sw_signature;

/* It comes from malloc(), and its body follows it. */
typedef struct sw_packet {
    sw_entry entry;
    uint32_t kind;
    int32_t tag;
    uint64_t length;
    uint64_t body_size;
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
    /* For a halo between CPUs. Up to here, two more copies cost less than going apart. */
    SW_LARGEST_HALO_BODY = 256 << 10
};

static inline char *sw_packet_body(const sw_packet *packet)
{
    return (char *)(packet + 1);
}

#endif
