/* Matching messages with packets; see packet.h. */
#ifndef SW_MPI_PROTOCOL_H
#define SW_MPI_PROTOCOL_H

#include "lib/mpi/message.h"

/* Carries out a message whose acquire is granted, or that has none, and frees it afterwards. */
void sw_protocol_start(sw_message *message);

/* Sends each peer its `own_farewell`. `is_silent` is set once all ranks have departed and nothing moves. */
void sw_protocol_depart(sw_mpi_comm *comm);

/* The text with which a peer has aborted, or NULL. */
const char *sw_protocol_abort_text(const sw_peer *peer);

/* Frees what is left of a peer's packets, once the communicator is silent. */
void sw_protocol_forget(sw_peer *peer);

#endif
