/* The stages of an all-reduce, by recursive doubling. They pair ranks as sw_reduce() pairs items, which MPI's
 * own collectives do not promise. Nor could those end when a rank leaves. */
#ifndef SW_MPI_STAGES_H
#define SW_MPI_STAGES_H

#include "lib/mpi/protocol.h"

/* The purpose of a message whose items are an sw_exact_sum for each component. The result is rounded. */
static inline uint64_t sw_exact_purpose(sw_scalar rounded)
{
    return (uint64_t)rounded << 32 | SW_SUM_EXACT;
}

/* The communicator's lock. Starts any message. A send to SW_REDUCTION_CHANNEL is copied and ends at once, and
 * the result or a failure then arrives as a packet with the same key. */
void sw_message_start(sw_message *message);

#endif
