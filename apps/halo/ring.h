/* A ring of ranks that exchange several fields with both neighbours, by Starweave and by hand. */
#ifndef SW_APPS_HALO_RING_H
#define SW_APPS_HALO_RING_H

#include "apps/command/app.h"

enum {
    RING_FIELDS = 4,
    RING_SIDES = 2,  /* left, then right */
    RING_SPACING = 4 /* of the cells that a neighbour gets */
};

/* A field has `RING_SPACING * count` cells, and then `count` ghosts for each side. */
typedef struct ring {
    size_t count;
    size_t length;
    int neighbours[RING_SIDES];
    int32_t *owned[RING_SIDES];
    int32_t *ghosts[RING_SIDES];
    double *fields[RING_FIELDS];
    double *outgoing[RING_SIDES]; /* for the exchange by hand */
    double *incoming[RING_SIDES];
} ring;

/* Its memory comes from app_alloc(). */
sw_status ring_create(ring *mesh, app_context *context, size_t bytes_per_neighbour, int rank, int rank_count);

/* Says whether every ghost holds its owner's value, and spoils the ghosts for the next check. */
bool ring_check(const ring *mesh);

/* MPI_Irecv, pack loops, MPI_Isend, MPI_Waitall and unpack loops, with the loops on so many threads. */
void ring_exchange_by_hand(const ring *mesh, int threads);

#endif
