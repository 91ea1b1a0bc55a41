/* Messages as steps, which may be batched and recorded; see lib/runtime/recall.h. */
#ifndef SW_MPI_STEP_H
#define SW_MPI_STEP_H

#include "lib/mpi/protocol.h"

/* The other end of one message. */
typedef struct sw_route {
    int64_t rank;
    uint64_t turn; /* set at submission */
} sw_route;

/* An exchange's receives take their turns with its sends, and may be submitted later. */
typedef struct sw_exchange_turns {
    bool under_way;        /* between its halves */
    uint64_t recording_id; /* where the first went, or 0 if it was submitted */
    sw_route *routes;
} sw_exchange_turns;

/* What a step's messages have in common. */
typedef struct sw_terms {
    uint32_t channel;
    uint32_t unit;    /* see sw_message */
    uint64_t purpose; /* see sw_signature */
    const char *noun;
    sw_exchange_turns *exchange; /* or NULL; it must last as long as the arrays do */
    bool is_brief;               /* it may join a batch */
    bool aside;                  /* see sw_message_acquire */
} sw_terms;

typedef struct sw_messages {
    sw_terms terms;
    size_t send_count; /* they come first */
    size_t count;
    const sw_route *routes;
    sw_array *const *arrays;
    sw_access access;        /* of the receives; SW_READ_WRITE takes only the array's own length */
    const uint64_t *lengths; /* that SW_WRITE must receive, or NULL for any */
} sw_messages;

/* Submits one step. If `*status` is a failure already, or becomes one, its messages still take their turns: a
 * send carries sw_last_error(), and a receive discards what comes. */
void sw_messages_submit(const sw_submission *call, sw_mpi_comm *comm, const sw_messages *messages,
                        sw_status *status);

/* The same for one message, which SW_READ sends. */
static inline void sw_message_submit(const sw_submission *call, sw_mpi_comm *comm, sw_terms terms,
                                     sw_access access, int rank, sw_array *array, sw_status *status)
{
    const sw_messages one = {terms, access == SW_READ, 1, &(sw_route){.rank = rank}, &array, access, NULL};
    sw_messages_submit(call, comm, &one, status);
}

/* Sets the turns of messages that are no steps. False, with none taken, once this rank has left. */
bool sw_steps_take_turns(sw_message *messages, size_t count);

/* Ends a call whose messages are submitted: a synchronous queue waits here. */
sw_status sw_call_end(const sw_submission *call, sw_status status);

/* Order lock. A communicator takes messages between these two. */
void sw_steps_admit(sw_mpi_comm *comm);
void sw_steps_refuse(sw_mpi_comm *comm);

/* Order lock. One that does, or NULL. */
sw_mpi_comm *sw_steps_any_admitted(void);

/* Refuses a call before its first step, if this rank has left the communicator. */
sw_status sw_call_check_open(const sw_submission *call, const sw_mpi_comm *comm);

#endif
