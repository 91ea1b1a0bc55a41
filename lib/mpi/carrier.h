/* A carrier takes bytes through StarPU-MPI, which moves only data handles. It is a reusable handle that
 * points at any host memory. Carriers are used in chores only. */
#ifndef SW_MPI_CARRIER_H
#define SW_MPI_CARRIER_H

#include "lib/mpi/chore.h"
#include "lib/mpi/packet.h"

#include <starpu_mpi.h>

enum {
    SW_STREAM_TAG = 0
};

typedef struct sw_carrier {
    sw_chore ended; /* the user sets `run`, which must give the carrier back */
    void *owner;
    /* A receive with no `data` takes a packet of any size, which sw_packet_free() must be given. */
    void *data;
    size_t bytes;
    sw_packet header;     /* room for a packet with no body */
    starpu_mpi_tag_t tag; /* that no other carrier has, and not the stream's */
    starpu_data_handle_t handle;
    struct sw_carrier *next_free;
} sw_carrier;

/* After StarPU-MPI has started, and when no carrier is in use. */
void sw_carriers_setup(void);
void sw_carriers_teardown(void);

sw_carrier *sw_carrier_take(void *owner, void (*ended)(sw_chore *chore), void *data, size_t bytes);
void sw_carrier_give_back(sw_carrier *carrier);

void sw_carrier_send(sw_carrier *carrier, MPI_Comm wire, int rank, starpu_mpi_tag_t tag);
void sw_carrier_receive(sw_carrier *carrier, MPI_Comm wire, int rank, starpu_mpi_tag_t tag);

/* Frees a packet that has been received. NULL is allowed. */
void sw_packet_free(sw_packet *packet);

#endif
