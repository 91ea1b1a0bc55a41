/* A message is one send or receive, of which every public operation is made. */
#ifndef SW_MPI_MESSAGE_H
#define SW_MPI_MESSAGE_H

#include "lib/mpi/comm.h"

/* What a caller says of one. */
typedef struct sw_message_terms {
    int rank;
    uint32_t channel;
    sw_access access; /* SW_READ sends, SW_WRITE receives, and SW_READ_WRITE combines what it receives */
    const char *noun;
    bool aside;       /* see sw_host_acquire */
    uint64_t purpose; /* see sw_shape; the reduction, for SW_READ_WRITE */
    /* For a halo: the bytes per index, and how many indexes a receive must fill. */
    size_t unit;
    size_t units;
} sw_message_terms;

typedef struct sw_message {
    sw_message_terms terms;
    sw_peer *peer;
    uint64_t turn;
    sw_shape shape;
    size_t item_size;
    sw_host_acquire acquire; /* with no record if the call was refused */
    char *refusal;           /* its text then, if there was the memory */

    sw_chore ready;
    sw_link link;
    sw_host_outcome outcome;
    struct sw_carrier *inlet; /* of a receive that has accepted items, until they are in */
    bool accepted_early;      /* and their offer has not come yet */
    void *staging;            /* for large items that are to be combined */
} sw_message;

#endif
