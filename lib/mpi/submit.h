/* Submitting a message. protocol.c takes it from there. */
#ifndef SW_MPI_SUBMIT_H
#define SW_MPI_SUBMIT_H

#include "lib/mpi/message.h"

/* Submits a message for `array`. If `*status` is a failure already, or becomes one, the message still takes
 * its turn: a send carries sw_last_error(), and a receive discards what comes. */
void sw_message_submit(const sw_submission *call, sw_mpi_comm *comm, const sw_message_terms *terms,
                       sw_array *array, sw_status *status);

/* Ends a call whose messages are submitted: a synchronous queue waits here. */
sw_status sw_call_end(const sw_submission *call, sw_status status);

#endif
