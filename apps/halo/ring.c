#include "apps/halo/ring.h"

#include <mpi.h>

static double value_of(int rank, int field, size_t cell)
{
    return ((double)cell * RING_FIELDS + field) + 1.0 / (rank + 2);
}

sw_status ring_create(ring *mesh, app_context *context, size_t bytes_per_neighbour, int rank, int rank_count)
{
    const size_t count = bytes_per_neighbour / (RING_FIELDS * sizeof(double));
    *mesh = (ring){.count = count,
                   .length = (RING_SPACING + RING_SIDES) * count,
                   .neighbours = {(rank + rank_count - 1) % rank_count, (rank + 1) % rank_count}};
    for (int side = 0; side < RING_SIDES; side++) {
        mesh->owned[side] = app_alloc(context, count, sizeof(int32_t));
        mesh->ghosts[side] = app_alloc(context, count, sizeof(int32_t));
        mesh->outgoing[side] = app_alloc(context, count * RING_FIELDS, sizeof(double));
        mesh->incoming[side] = app_alloc(context, count * RING_FIELDS, sizeof(double));
        if (!mesh->owned[side] || !mesh->ghosts[side] || !mesh->outgoing[side] || !mesh->incoming[side])
            return SW_ERROR_MEMORY;
        for (size_t i = 0; i < count; i++) {
            mesh->owned[side][i] = (int32_t)(RING_SPACING * (side * count + i) / RING_SIDES);
            mesh->ghosts[side][i] = (int32_t)((RING_SPACING + side) * count + i);
        }
    }
    for (int field = 0; field < RING_FIELDS; field++) {
        mesh->fields[field] = app_alloc(context, mesh->length, sizeof(double));
        if (!mesh->fields[field])
            return SW_ERROR_MEMORY;
        for (size_t cell = 0; cell < mesh->length; cell++)
            mesh->fields[field][cell] = value_of(rank, field, cell);
    }
    return SW_OK;
}

bool ring_check(const ring *mesh)
{
    bool right = true;
    for (int field = 0; field < RING_FIELDS; field++) {
        for (int side = 0; side < RING_SIDES; side++) {
            for (size_t i = 0; i < mesh->count; i++) {
                double *ghost = &mesh->fields[field][mesh->ghosts[side][i]];
                right &= *ghost == value_of(mesh->neighbours[side], field, (size_t)mesh->owned[1 - side][i]);
                *ghost = -1;
            }
        }
    }
    return right;
}

static void pack(const ring *mesh, int side, size_t first, size_t end)
{
    const int32_t *owned = mesh->owned[side];
    for (int field = 0; field < RING_FIELDS; field++) {
        const double *cells = mesh->fields[field];
        double *packed = mesh->outgoing[side] + field * mesh->count;
        for (size_t i = first; i < end; i++)
            packed[i] = cells[owned[i]];
    }
}

static void unpack(const ring *mesh, int side, size_t first, size_t end)
{
    const int32_t *ghosts = mesh->ghosts[side];
    for (int field = 0; field < RING_FIELDS; field++) {
        double *cells = mesh->fields[field];
        const double *packed = mesh->incoming[side] + field * mesh->count;
        for (size_t i = first; i < end; i++)
            cells[ghosts[i]] = packed[i];
    }
}

static void run_loop(void (*loop)(const ring *, int, size_t, size_t), const ring *mesh, int side, int threads)
{
    if (threads == 1) {
        loop(mesh, side, 0, mesh->count);
        return;
    }
#pragma omp parallel for num_threads(threads)
    for (int part = 0; part < threads; part++)
        loop(mesh, side, mesh->count * part / threads, mesh->count * (part + 1) / threads);
}

void ring_exchange_by_hand(const ring *mesh, int threads)
{
    const int values = (int)mesh->count * RING_FIELDS;
    MPI_Request requests[2 * RING_SIDES];
    for (int side = 0; side < RING_SIDES; side++)
        MPI_Irecv(mesh->incoming[side], values, MPI_DOUBLE, mesh->neighbours[side], 1 - side, MPI_COMM_WORLD,
                  &requests[side]);
    for (int side = 0; side < RING_SIDES; side++) {
        run_loop(pack, mesh, side, threads);
        MPI_Isend(mesh->outgoing[side], values, MPI_DOUBLE, mesh->neighbours[side], side, MPI_COMM_WORLD,
                  &requests[RING_SIDES + side]);
    }
    MPI_Waitall(2 * RING_SIDES, requests, MPI_STATUSES_IGNORE);
    for (int side = 0; side < RING_SIDES; side++)
        run_loop(unpack, mesh, side, threads);
}
