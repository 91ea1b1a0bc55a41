/* The halo plan of a shaped array on a Cartesian communicator. */
#include "lib/mpi/halo.h"

#include <inttypes.h>

enum {
    MOST_AXES = 3,
    MOST_NEIGHBOURS = 26
};

static const char function[] = "sw_mpi_halo_create_cartesian";

typedef struct grid {
    sw_mpi_comm *comm;
    sw_range shape;
    sw_range owned;
    int64_t depth;
    int64_t size; /* of the shape */
    int ranks[MOST_AXES];
    int is_periodic[MOST_AXES];
    int place[MOST_AXES];
} grid;

/* -1, 0 or 1 along each axis. */
typedef struct direction {
    int along[MOST_AXES];
    int rank;
} direction;

static bool has_neighbour(const grid *all, int axis, int step)
{
    return all->is_periodic[axis] ||
           (all->place[axis] + step >= 0 && all->place[axis] + step < all->ranks[axis]);
}

static sw_status check_axis(grid *all, int axis)
{
    const int64_t begin = all->shape.begin[axis];
    const int64_t end = all->shape.end[axis];
    const int64_t first = all->owned.begin[axis];
    const int64_t last = all->owned.end[axis];
    int64_t extent = 0;
    if (begin > first || first > last || last > end)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the owned range does not lie within the shape along axis %d",
                       function, axis);
    if (__builtin_sub_overflow(end, begin, &extent) || __builtin_mul_overflow(all->size, extent, &all->size))
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the shape's size overflows", function);
    const bool before = has_neighbour(all, axis, -1);
    const bool after = has_neighbour(all, axis, 1);
    if ((before && first - begin < all->depth) || (after && end - last < all->depth))
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the shape has no room for %" PRId64 " ghosts along axis %d",
                       function, all->depth, axis);
    if ((before || after) && last - first < all->depth)
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s: the depth is %" PRId64 ", but this rank owns only %" PRId64
                       " items along axis %d",
                       function, all->depth, last - first, axis);
    return SW_OK;
}

static sw_status describe(grid *all)
{
    int topology = MPI_UNDEFINED;
    int axes = 0;
    if (!all->comm->is_connected)
        return SW_FAIL(SW_ERROR_STATE, "%s: MPI has been finalized", function);
    MPI_Topo_test(all->comm->wire.mpi, &topology);
    if (topology != MPI_CART)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the communicator is not from MPI_Cart_create", function);
    MPI_Cartdim_get(all->comm->wire.mpi, &axes);
    if (axes < 1 || axes > MOST_AXES || all->shape.rank != axes || all->owned.rank != axes)
        return SW_FAIL(
            SW_ERROR_ARGUMENT,
            "%s: the communicator has %d dimensions, the shape %d and the owned range %d, but all must "
            "have the same, from 1 to 3",
            function, axes, all->shape.rank, all->owned.rank);
    MPI_Cart_get(all->comm->wire.mpi, axes, all->ranks, all->is_periodic, all->place);
    for (int axis = 0; axis < axes; axis++)
        SW_TRY(check_axis(all, axis));
    return SW_OK;
}

/* In an order that turning them all round reverses. */
static int list_directions(const grid *all, sw_mpi_stencil stencil, direction *found)
{
    const int axes = all->shape.rank;
    const int ways = axes == 1 ? 3 : axes == 2 ? 9 : 27;
    int count = 0;
    for (int way = 0; way < ways; way++) {
        direction next = {0};
        int place[MOST_AXES] = {0};
        int crossed = 0;
        bool exists = true;
        for (int axis = 0, rest = way; axis < axes; axis++, rest /= 3) {
            next.along[axis] = rest % 3 - 1;
            place[axis] = all->place[axis] + next.along[axis];
            crossed += next.along[axis] != 0;
            exists &= has_neighbour(all, axis, next.along[axis]);
        }
        if (!exists || crossed == 0 || (crossed > 1 && stencil == SW_MPI_STAR))
            continue;
        MPI_Cart_rank(all->comm->wire.mpi, place, &next.rank);
        found[count++] = next;
    }
    return count;
}

/* The owned items along that side, or else the ghosts beyond it. */
static sw_status make_list(const grid *all, const direction *side, bool ghosts, sw_array **list)
{
    int64_t start = 0;
    int64_t extents[MOST_AXES] = {1, 1, 1};
    int64_t strides[MOST_AXES] = {0};
    for (int64_t axis = all->shape.rank - 1, stride = 1; axis >= 0; axis--) {
        const int step = side->along[axis];
        const int64_t edge = step > 0 ? all->owned.end[axis] : all->owned.begin[axis];
        start +=
            stride * (edge - all->shape.begin[axis] - (step != 0 && (step < 0) == ghosts ? all->depth : 0));
        extents[axis] = step ? all->depth : all->owned.end[axis] - all->owned.begin[axis];
        strides[axis] = stride;
        stride *= all->shape.end[axis] - all->shape.begin[axis];
    }
    const bool is_wide = all->size > INT32_MAX;
    const size_t count = (size_t)(extents[0] * extents[1] * extents[2]);
    void *indexes = NULL;
    SW_TRY(sw_array_create(all->comm->runner, is_wide ? SW_I64 : SW_I32, 1, count, list));
    SW_TRY(sw_array_acquire(*list, SW_WRITE, &indexes, NULL));
    for (int64_t i = 0, n = 0; i < extents[0]; i++) {
        for (int64_t j = 0; j < extents[1]; j++) {
            for (int64_t k = 0; k < extents[2]; k++, n++) {
                const int64_t index = start + i * strides[0] + j * strides[1] + k * strides[2];
                if (is_wide)
                    ((int64_t *)indexes)[n] = index;
                else
                    ((int32_t *)indexes)[n] = (int32_t)index;
            }
        }
    }
    return sw_array_release(*list);
}

/* A rank may lie in several directions. Its entries pair up in order, and what it sends first arrives from
 * the last of them. */
static const direction *arrival_of(const direction *all, int count, int entry)
{
    const direction *arrival = all + count;
    for (int earlier = 0; earlier <= entry; earlier++) {
        if (all[earlier].rank != all[entry].rank)
            continue;
        do
            arrival--;
        while (arrival->rank != all[entry].rank);
    }
    return arrival;
}

static sw_status create(const grid *all, sw_mpi_stencil stencil, sw_mpi_halo **halo)
{
    direction directions[MOST_NEIGHBOURS];
    sw_mpi_neighbour neighbours[MOST_NEIGHBOURS] = {0};
    const int count = list_directions(all, stencil, directions);
    sw_status status = SW_OK;
    for (int n = 0; n < count && status == SW_OK; n++) {
        neighbours[n].rank = directions[n].rank;
        status = make_list(all, &directions[n], false, &neighbours[n].owned);
        if (status == SW_OK)
            status = make_list(all, arrival_of(directions, count, n), true, &neighbours[n].ghosts);
    }
    if (status == SW_OK)
        status = sw_mpi_halo_create(all->comm, neighbours, (size_t)count, halo);
    for (int n = 0; n < count; n++) {
        sw_array_destroy(neighbours[n].owned);
        sw_array_destroy(neighbours[n].ghosts);
    }
    return status == SW_OK ? SW_OK : SW_FAIL(status, "%s: %s", function, sw_last_error());
}

sw_status sw_mpi_halo_create_cartesian(sw_mpi_comm *comm, sw_range shape, sw_range owned, int depth,
                                       sw_mpi_stencil stencil, sw_mpi_halo **halo)
{
    SW_REQUIRE(halo);
    *halo = NULL;
    SW_REQUIRE(comm);
    SW_TRY(sw_runner_may_wait(function, comm->runner));
    if (depth < 0)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the depth is %d", function, depth);
    if (stencil != SW_MPI_STAR && stencil != SW_MPI_BOX)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the stencil is %d, not SW_MPI_STAR or SW_MPI_BOX", function,
                       (int)stencil);
    grid all = {.comm = comm, .shape = shape, .owned = owned, .depth = depth, .size = 1};
    SW_TRY(describe(&all));
    SW_TRY(create(&all, stencil, halo));
    sw_halo_require_shape(*halo, shape);
    return SW_OK;
}
