#include "tests/lib/mpi/ranks.h"

enum {
    AXES = 3,
    DEPTH = 2,
    CELLS = 3, /* that the first rank along an axis owns; each later one has one more */
    UNSET = -1
};

static int64_t first_cell(int place)
{
    return CELLS * place + place * (place - 1) / 2;
}

typedef struct block {
    sw_mpi_comm *comm;
    int ranks[AXES];
    int is_periodic[AXES];
    sw_range owned; /* in the whole grid's indexes */
    sw_range shape;
    size_t size;
} block;

static block block_of(int axes, unsigned periodic_axes)
{
    block own = {.owned = {.rank = axes}, .shape = {.rank = axes}, .size = 1};
    MPI_Dims_create(ranks, axes, own.ranks);
    for (int axis = 0; axis < axes; axis++)
        own.is_periodic[axis] = (int)(periodic_axes >> axis & 1);
    MPI_Comm grid = MPI_COMM_NULL;
    int place[AXES];
    MPI_Cart_create(MPI_COMM_WORLD, axes, own.ranks, own.is_periodic, false, &grid);
    MPI_Cart_coords(grid, rank, axes, place);
    OK(sw_mpi_comm_create(runner, grid, NULL, &own.comm));
    MPI_Comm_free(&grid);
    for (int axis = 0; axis < axes; axis++) {
        own.owned.begin[axis] = first_cell(place[axis]);
        own.owned.end[axis] = first_cell(place[axis] + 1);
        own.shape.begin[axis] = own.owned.begin[axis] - DEPTH;
        own.shape.end[axis] = own.owned.end[axis] + DEPTH + 1;
        own.size *= (size_t)(own.shape.end[axis] - own.shape.begin[axis]);
    }
    return own;
}

/* The number of the cell that an item stands for, if it is beyond the owned range along at most so many axes.
 */
static int32_t cell_at(const block *own, int64_t item, int most_beyond)
{
    int64_t cell = 0;
    for (int axis = own->shape.rank - 1; axis >= 0; axis--) {
        const int64_t extent = own->shape.end[axis] - own->shape.begin[axis];
        const int64_t at = own->shape.begin[axis] + item % extent;
        const int64_t whole = first_cell(own->ranks[axis]);
        item /= extent;
        most_beyond -= at < own->owned.begin[axis] || at >= own->owned.end[axis];
        if (at >= own->owned.end[axis] + DEPTH || (!own->is_periodic[axis] && (at < 0 || at >= whole)))
            return UNSET;
        cell = cell * whole + (at + whole) % whole;
    }
    return most_beyond >= 0 ? (int32_t)cell : UNSET;
}

static int32_t *cells_of(const block *own, int most_beyond)
{
    int32_t *cells = test_alloc(own->size * sizeof *cells);
    for (size_t item = 0; item < own->size; item++)
        cells[item] = cell_at(own, (int64_t)item, most_beyond);
    return cells;
}

static const struct {
    int axes;
    unsigned periodic_axes;
} grids[] = {{1, 0}, {1, 1}, {2, 2}, {2, 3}, {3, 5}, {3, 7}};

TEST_EACH(a_grids_ghosts_are_its_neighbours_cells, grids)
{
    const block own = block_of(grids[_i].axes, grids[_i].periodic_axes);
    for (sw_mpi_stencil stencil = SW_MPI_STAR; stencil <= SW_MPI_BOX; stencil++) {
        sw_array *field = array_of(SW_I32, 1, own.size, cells_of(&own, 0));
        sw_mpi_halo *halo = NULL;
        OK(sw_array_set_shape(field, own.shape));
        OK(sw_mpi_halo_create_cartesian(own.comm, own.shape, own.owned, DEPTH, stencil, &halo));
        OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
        HOLDS(field, cells_of(&own, stencil == SW_MPI_BOX ? AXES : 1), own.size);
    }
}
END_TEST

TEST(a_plan_that_does_not_fit_its_grid_is_refused)
{
    const block own = block_of(2, 3);
    const sw_range line = sw_range_1d(0, 9);
    const sw_range vast = sw_range_2d(INT64_MIN, INT64_MAX, -99, 99);
    sw_mpi_halo *halo = NULL;
#define REFUSED(text, ...) FAILS(sw_mpi_halo_create_cartesian(__VA_ARGS__, &halo), SW_ERROR_ARGUMENT, text)
    REFUSED("not from MPI_Cart_create", comm, own.shape, own.owned, 1, SW_MPI_BOX);
    REFUSED("has 2 dimensions, the shape 1", own.comm, line, line, 1, SW_MPI_BOX);
    REFUSED("does not lie within", own.comm, own.owned, own.shape, 1, SW_MPI_BOX);
    REFUSED("no room for 3 ghosts along axis 0", own.comm, own.shape, own.owned, DEPTH + 1, SW_MPI_BOX);
    REFUSED("owns only", own.comm, sw_range_2d(-99, 99, -99, 99), own.owned, 20, SW_MPI_BOX);
    REFUSED("overflows", own.comm, vast, own.owned, 1, SW_MPI_BOX);
    REFUSED("the depth is -1", own.comm, own.shape, own.owned, -1, SW_MPI_BOX);
    REFUSED("the stencil is 0", own.comm, own.shape, own.owned, 1, 0);

    sw_array *field = counting_array(0, own.size);
    OK(sw_mpi_halo_create_cartesian(own.comm, own.shape, own.owned, 1, SW_MPI_STAR, &halo));
    FAILS(sw_mpi_halo_exchange(queue, halo, &field, 1), SW_ERROR_LENGTH,
          "field 0 does not have the plan's shape");
}
END_TEST

TEST(the_null_rank_is_no_neighbour)
{
    const int before = rank > 0 ? left : MPI_PROC_NULL;
    const int after = right > 0 ? right : MPI_PROC_NULL;
    sw_array *got = ARRAY(SW_I32, int32_t, UNSET);
    OK(sw_mpi_send(queue, comm, counting_array(rank, 1), after, 0));
    OK(sw_mpi_receive(queue, comm, got, before, 0));
    HOLDS_VALUES(got, int32_t, rank - 1);

    const sw_mpi_neighbour neighbours[] = {{before, counting_array(1, 1), counting_array(0, 1)},
                                           {after, counting_array(1, 1), counting_array(2, 1)}};
    sw_array *field = ARRAY(SW_I32, int32_t, UNSET, rank, UNSET);
    sw_mpi_halo *halo = NULL;
    OK(sw_mpi_halo_create(comm, neighbours, 2, &halo));
    OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
    HOLDS_VALUES(field, int32_t, rank - 1, rank, right > 0 ? right : UNSET);
}
END_TEST
