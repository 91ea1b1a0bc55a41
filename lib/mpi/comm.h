/* The inside of a communicator. */
#ifndef SW_MPI_COMM_H
#define SW_MPI_COMM_H

#include "lib/mpi/checks.h"
#include "lib/mpi/chore.h"
#include "lib/mpi/packet.h"

#include <pthread.h>
#include <starweave/mpi.h>

enum {
    SW_HALO_CHANNEL = SW_MPI_MAX_TAG + 1,
    SW_REDUCTION_CHANNEL
};

typedef struct sw_peer {
    sw_mpi_comm *comm;

    /* The communicator's lock. */
    sw_channel *channels; /* ordered by number */
    size_t channel_count;
    sw_packet *own_farewell;

    /* Chores. */
    sw_link unclaimed;   /* packets whose receives are not ready */
    sw_link receives;    /* ready, with no packet yet */
    sw_link offers;      /* sends with no answer yet */
    sw_link acceptances; /* packets that have come before their offers */
    sw_packet *farewell;
    bool is_heard; /* its next packet has been asked for */
    bool has_ended;
} sw_peer;

struct sw_mpi_comm {
    sw_destroy_hook hook;
    sw_runner *runner;
    MPI_Comm wire;
    int rank;
    int size;
    int finalize_key;
    bool is_joined;         /* to the service */
    atomic_size_t messages; /* that have not ended */

    pthread_mutex_t lock;
    sw_link halos;
    bool has_left;

    /* Chores. */
    sw_chore departure;
    size_t carriers; /* in use */
    int ended_peers;
    bool said_farewell;
    bool has_ended;
    bool is_silent;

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

/* Destroys the communicator's remaining plans. */
void sw_halos_destroy(sw_mpi_comm *comm);

/* A duplicate of a caller's communicator. */
typedef struct sw_wire {
    MPI_Comm mpi;
    struct sw_wire *next;
} sw_wire;

/* Keeps StarPU-MPI running, and takes over a wire from malloc(). `running_on` is the communicator that the
 * program has started StarPU-MPI on, or MPI_COMM_NULL. */
void sw_service_join(sw_wire *wire, MPI_Comm running_on);

/* Undoes one join, whose wire has fallen silent. */
void sw_service_leave(void);

#endif
