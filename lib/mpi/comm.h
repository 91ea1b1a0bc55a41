/* The inside of a communicator. */
#ifndef SW_MPI_COMM_H
#define SW_MPI_COMM_H

#include "lib/base/vector.h"
#include "lib/mpi/checks.h"
#include "lib/mpi/wire.h"

#include <pthread.h>
#include <starweave/mpi.h>

enum {
    SW_HALO_CHANNEL = SW_MPI_MAX_TAG + 1,
    SW_MIGRATION_CHANNEL,
    /* A rank sends its part of an all-reduce to itself, and receives the result from itself. */
    SW_REDUCTION_CHANNEL,
    /* In between, the stages have the same turn. */
    SW_STAGE_CHANNEL
};

typedef struct sw_peer {
    /* Order lock. */
    sw_channel *channels; /* ordered by number */
    size_t channel_count;

    /* The communicator's lock. */
    sw_link waiting; /* receives with no packet yet, and sends whose items have not been taken */
    sw_packet *farewell;
    int latest_tag;
} sw_peer;

struct sw_mpi_comm {
    sw_destroy_hook hook;
    sw_runner *runner;
    int rank;
    int size;
    uint64_t name; /* the same on every rank */
    int gpu;       /* whose memory MPI takes, or -1 */
    int greatest_tag;
    int finalize_key;
    int yield_hook;
    bool is_connected;
    pthread_t thread;       /* see progress.h */
    atomic_size_t messages; /* that have taken their turn and not ended */

    /* Order lock. */
    uint64_t id; /* never reused */
    sw_link in_open;
    bool has_left;
    sw_link halos;
    SW_VECTOR(sw_array *) exact_sums; /* for sw_mpi_reduce(), one of each width */

    pthread_mutex_t lock; /* comes after the order lock, and guards the rest */
    sw_wire wire;
    sw_hash_table unclaimed; /* packets whose receives have not started */
    sw_hash_table receives;  /* with no packet yet */
    sw_hash_table sends;     /* of large items, by rank and tag */
    int ended_peers;
    bool said_farewell;
    bool said_end;

    pthread_cond_t wake;
    sw_link granted; /* messages that go apart: those that may start, and those that have ended */
    sw_link ended;
    size_t moving;     /* between the two */
    size_t reductions; /* between their first stage and their last */
    bool was_used;     /* by a batch, since the thread last looked */
    bool is_asleep;

    sw_peer peers[];
};

/* The position of the first of these channels whose number is not below `number`. */
static inline size_t sw_channel_position(const sw_channel *channels, size_t count, uint64_t number)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (channels[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
