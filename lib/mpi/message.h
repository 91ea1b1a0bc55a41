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
    uint64_t purpose; /* see sw_signature; the reduction, for SW_READ_WRITE */
    /* For a halo: the bytes per index, and how many indexes a receive must fill. */
    size_t unit;
    size_t units;
} sw_message_terms;

typedef struct sw_message {
    sw_message_terms terms;
    sw_peer *peer;
    uint64_t turn;
    sw_signature signature;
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

/* Carries out a message whose acquire is granted, or that has none, and frees it afterwards. */
void sw_protocol_start(sw_message *message);

/* Sends each peer its `own_farewell`. `is_silent` is set once all ranks have departed and nothing moves. */
void sw_protocol_depart(sw_mpi_comm *comm);

/* The text with which a peer has aborted, or NULL. */
const char *sw_protocol_abort_text(const sw_peer *peer);

/* Frees what is left of a peer's packets, once the communicator is silent. */
void sw_protocol_forget(sw_peer *peer);

/* Submits a message for `array`. If `*status` is a failure already, or becomes one, the message still takes
 * its turn: a send carries sw_last_error(), and a receive discards what comes. */
void sw_message_submit(const sw_submission *call, sw_mpi_comm *comm, const sw_message_terms *terms,
                       sw_array *array, sw_status *status);

/* Ends a call whose messages are submitted: a synchronous queue waits here. */
sw_status sw_call_end(const sw_submission *call, sw_status status);

#endif
