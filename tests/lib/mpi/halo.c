#include "tests/lib/mpi/ranks.h"

/* A ring of ranks, each with [ghosts from the left][cells][ghosts from the right]. With one or two ranks both
 * neighbours are the same one, so each entry sends one way and receives what was sent that way. */
static sw_mpi_halo *ring_plan(size_t depth, size_t cells)
{
    const int32_t d = (int32_t)depth;
    const int32_t c = (int32_t)cells;
    const sw_mpi_neighbour neighbours[] = {
        {left, counting_array(d, depth), counting_array(left == right ? d + c : 0, depth)},
        {right, counting_array(c, depth), counting_array(left == right ? 0 : d + c, depth)}};
    sw_mpi_halo *halo = NULL;
    OK(sw_mpi_halo_create(comm, neighbours, COUNT_OF(neighbours), &halo));
    for (size_t n = 0; n < COUNT_OF(neighbours); n++) {
        OK(sw_array_destroy(neighbours[n].owned));
        OK(sw_array_destroy(neighbours[n].ghosts));
    }
    return halo;
}

/* This rank's part of a periodic global field. */
static char *window(const char *global, size_t item_size, size_t depth, size_t cells, bool with_ghosts)
{
    const size_t total = cells * (size_t)ranks;
    char *local = test_alloc((cells + 2 * depth) * item_size);
    for (size_t i = with_ghosts ? 0 : depth; i < cells + (with_ghosts ? 2 * depth : depth); i++)
        memcpy(local + i * item_size, global + (total + (size_t)rank * cells + i - depth) % total * item_size,
               item_size);
    return local;
}

static const size_t depths[] = {0, 3, 2000, 9000};

TEST_EACH(one_message_per_neighbour_fills_the_ghosts_of_every_field, depths)
{
    static const struct {
        sw_scalar scalar;
        size_t width;
    } types[] = {{SW_U8, 3}, {SW_F64, 1}, {SW_I16, 1}, {SW_F32, 5}};
    const size_t depth = depths[_i];
    const size_t cells = depth + 7;
    sw_mpi_halo *halo = ring_plan(depth, cells);
    for (size_t count = 1; count <= COUNT_OF(types); count += 3) {
        sw_array *fields[COUNT_OF(types)];
        const char *expected[COUNT_OF(types)];
        size_t bytes = 0;
        for (size_t f = 0; f < count; f++) {
            const size_t size = types[f].width * sw_scalar_size(types[f].scalar);
            const char *global = random_bytes(cells * (size_t)ranks * size);
            fields[f] = array_of(types[f].scalar, types[f].width, cells + 2 * depth,
                                 window(global, size, depth, cells, false));
            expected[f] = window(global, size, depth, cells, true);
            bytes += 2 * depth * size;
        }
        OK(sw_profile_start(NULL));
        OK(sw_mpi_halo_exchange(queue, halo, fields, count));
        OK(sw_queue_wait(queue));
        OK(sw_profile_stop());
        for (size_t f = 0; f < count; f++)
            HOLDS(fields[f], expected[f], cells + 2 * depth);

        sw_profile_route route = {0};
        for (size_t r = 0; strcmp(route.to, "mpi") != 0; r++)
            OK(sw_profile_get_route(r, &route));
        ck_assert_uint_eq(route.transfers, 2);
        ck_assert_uint_eq(route.bytes, bytes);
    }
    OK(sw_mpi_halo_destroy(halo));
}
END_TEST

TEST(work_between_the_halves_does_not_wait_for_the_neighbours)
{
    sw_mpi_halo *halo = ring_plan(1, 2);
    sw_array *field = counting_array(10 * rank, 4);
    sw_array *seen = new_array(SW_I32, 1, 4);
    // Rank 0 has finished its work on the field before any other rank begins.
    if (rank > 0)
        MPI_Barrier(MPI_COMM_WORLD);
    OK(sw_mpi_halo_exchange_begin(queue, halo, &field, 1));
    OK(sw_copy(queue, seen, field));
    OK(sw_fill(queue, field, &(int32_t){-1}));
    OK(sw_mpi_halo_exchange_end(queue, halo, &field, 1));
    HOLDS(seen, counting(10 * rank, 4), 4);
    if (rank == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    HOLDS_VALUES(field, int32_t, 10 * left + 2, -1, -1, 10 * right + 1);
}
END_TEST

/* Cell 0 of each rank is a ghost on every rank. Only the plan's order gives these sums. */
TEST_WITH(ghosts_combine_into_their_owners_in_the_plans_order, 0, 2)
{
    const size_t count = (size_t)ranks;
    sw_mpi_neighbour *neighbours = test_alloc(count * sizeof *neighbours);
    double *values = test_alloc((count + 1) * sizeof *values);
    const double huge = 0x1p53;
    double sum = values[0] = 1;
    for (int n = 0; n < ranks; n++) {
        const int other = ranks - 1 - n;
        neighbours[n] = (sw_mpi_neighbour){other, ARRAY(SW_I64, int64_t, 1), counting_array(1 + other, 1)};
        OK(sw_array_set_index_base(neighbours[n].owned, 1));
        values[1 + n] = rank == 0 ? -huge : huge / (ranks - 1) + n;
        sum += other == 0 ? -huge : huge / (ranks - 1) + rank;
    }
    sw_mpi_halo *halo = NULL;
    OK(sw_mpi_halo_create(comm, neighbours, count, &halo));
    sw_array *fields[] = {array_of(SW_F64, 1, count + 1, values), counting_array(100 * rank, count + 1)};
    int32_t *greatest = counting(100 * rank, count + 1);
    greatest[0] = 100 * (ranks - 1) + 1 + rank;
    values[0] = sum;
    sw_queue *own = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.synchronous = _i}, &own));
    OK(sw_mpi_halo_combine(own, halo, fields, 1, SW_SUM));
    OK(sw_mpi_halo_combine_begin(own, halo, fields + 1, 1));
    OK(sw_mpi_halo_combine_end(own, halo, fields + 1, 1, SW_MAX));
    HOLDS(fields[0], values, count + 1);
    HOLDS(fields[1], greatest, count + 1);
}
END_TEST

TEST(a_failed_field_spreads_one_neighbour_per_exchange)
{
    sw_mpi_halo *halo = ring_plan(1, 2);
    sw_array *field = counting_array(0, 4);
    if (rank == 0)
        spoil(field);
    for (int step = 1; step <= 2; step++) {
        OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
        if (rank == 0)
            FAILS(sw_queue_wait(queue), step > ranks ? SW_ERROR_PEER : SW_ERROR_INDEX, "indexes[0] is 9");
        else if (rank <= step || ranks - rank <= step)
            FAILS(sw_queue_wait(queue), SW_ERROR_PEER, ": rank 0 failed: sw_gather \"bad\"");
        else
            OK(sw_queue_wait(queue));
    }
    field = counting_array(0, 4);
    OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
    HOLDS_VALUES(field, int32_t, 2, 1, 2, 1);
}
END_TEST

TEST(neighbours_that_disagree_get_errors)
{
    NEEDS_RANKS(2);
    if (rank > 1)
        return;
    sw_mpi_halo *halo = NULL;
    sw_mpi_neighbour other = {1 - rank, counting_array(0, 2), counting_array(2, 3)};
    OK(sw_mpi_halo_create(comm, &other, 1, &halo));
    sw_array *field = counting_array(0, 5);
    OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
    FAILS(sw_queue_wait(queue), SW_ERROR_LENGTH, "lists 2 items for this rank, but the list here has 3");

    other.ghosts = counting_array(2, 2);
    OK(sw_mpi_halo_create(comm, &other, 1, &halo));
    field = array_of(rank ? SW_F32 : SW_I32, 1, 5, counting(0, 5));
    OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
    FAILS(sw_queue_wait(queue), SW_ERROR_TYPE, "fields of other types");
    field = counting_array(0, 5);
    OK(rank ? sw_mpi_halo_exchange(queue, halo, &field, 1)
            : sw_mpi_halo_combine(queue, halo, &field, 1, SW_SUM));
    FAILS(sw_queue_wait(queue), SW_ERROR_TYPE, "in the other direction");

    field = rank ? NULL : counting_array(0, 5);
    FAILS(sw_mpi_halo_exchange(queue, halo, &field, 1), rank ? SW_ERROR_ARGUMENT : SW_OK, "");
    FAILS(sw_queue_wait(queue), rank ? SW_OK : SW_ERROR_PEER,
          rank ? "" : "sw_mpi_halo_exchange: field 0 is NULL");
}
END_TEST

/* So many 32-bit items of a halo are only offered by their packet. */
enum {
    VAST = 70000
};

TEST(a_large_halo_is_safe_from_whatever_comes_instead)
{
    NEEDS_RANKS(2);
    const size_t sent[] = {3, VAST + 1, VAST, VAST};
    for (size_t round = 0; round < COUNT_OF(sent); round++) {
        const bool spoilt = round == 2;
        sw_mpi_halo *halo = NULL;
        const sw_mpi_neighbour other = {1 - rank, counting_array(0, rank ? sent[round] : 0),
                                        counting_array(0, rank ? 0 : VAST)};
        OK(sw_mpi_halo_create(comm, &other, rank < 2, &halo));
        sw_array *field = counting_array(rank, VAST + 1);
        if (rank == 1 && spoilt)
            spoil(field);
        if (rank == 0)
            OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank > 0)
            OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
        const sw_status expected[] = {spoilt      ? SW_ERROR_PEER
                                      : round < 2 ? SW_ERROR_LENGTH
                                                  : SW_OK,
                                      spoilt ? SW_ERROR_INDEX : SW_OK};
        FAILS(sw_queue_wait(queue), rank < 2 ? expected[rank] : SW_OK, "");
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0 && round == 3) {
            int32_t *items = counting(1, VAST + 1);
            items[VAST] = VAST;
            HOLDS(field, items, VAST + 1);
            OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
            FAILS(sw_queue_wait(queue), SW_ERROR_PEER, "rank 1 has destroyed its communicator");
        }
    }
}
END_TEST

TEST(bad_plans_and_halves_are_refused)
{
    sw_mpi_halo *halo = NULL;
    sw_array *field = counting_array(0, 4);
    FAILS(sw_mpi_halo_create(comm, NULL, 1, &halo), SW_ERROR_ARGUMENT, "neighbours is NULL");
    FAILS(sw_mpi_halo_create(comm, &(sw_mpi_neighbour){.rank = -9}, 1, &halo), SW_ERROR_ARGUMENT,
          "is rank -9");
    FAILS(sw_mpi_halo_create(comm, &(sw_mpi_neighbour){.ghosts = ARRAY(SW_F64, double, 1)}, 1, &halo),
          SW_ERROR_TYPE, "neighbours[0].ghosts: it holds f64 items");
    FAILS(sw_mpi_halo_create(comm, &(sw_mpi_neighbour){.owned = new_array(SW_I32, 1, 2)}, 1, &halo),
          SW_ERROR_UNWRITTEN, "neighbours[0].owned");
    FAILS(sw_mpi_halo_exchange(queue, halo, &field, 1), SW_ERROR_ARGUMENT, "halo is NULL");

    OK(sw_mpi_halo_create(comm, &(sw_mpi_neighbour){.rank = rank}, 1, &halo));
    FAILS(sw_mpi_halo_exchange_end(queue, halo, &field, 1), SW_ERROR_STATE, "has begun");
    FAILS(sw_mpi_halo_combine(queue, halo, &field, 1, 0), SW_ERROR_ARGUMENT, "the reduction is 0");
    OK(sw_mpi_halo_exchange_begin(queue, halo, &field, 1));
    FAILS(sw_mpi_halo_exchange(queue, halo, &field, 1), SW_ERROR_STATE, "under way");
    FAILS(sw_mpi_halo_combine_end(queue, halo, &field, 1, SW_SUM), SW_ERROR_STATE, "in this direction");
    FAILS(sw_mpi_halo_exchange_end(queue, halo, NULL, 0), SW_ERROR_TYPE, "fields of other types");
    OK(sw_mpi_halo_exchange(queue, halo, &field, 1));
    HOLDS(field, counting(0, 4), 4);

    OK(sw_mpi_halo_create(comm, &(sw_mpi_neighbour){rank, counting_array(4, 1), counting_array(0, 1)}, 1,
                          &halo));
    OK(sw_mpi_halo_exchange(SW_NAMED(queue, "edge"), halo, &field, 1));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "\"edge\": indexes[0] is 4");
}
END_TEST

TEST(a_synchronous_queue_marks_all_that_a_failure_left_stale)
{
    sw_queue *waiting = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.synchronous = true}, &waiting));
    sw_array *fields[] = {counting_array(0, 4), counting_array(0, 4)};
    sw_array *real = new_array(SW_F64, 1, 4);
    spoil(fields[0]);
    OK(sw_gather(queue, real, ARRAY(SW_F64, double, 1), fields[0]));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[0] is 9");
    ck_assert(sw_mpi_halo_exchange(waiting, ring_plan(1, 2), fields, COUNT_OF(fields)) != SW_OK);
    ck_assert(sw_array_read(fields[1], 0, 1, &(int32_t){0}) != SW_OK);
    sw_array *sum = ARRAY(SW_F64, double, -1);
    ck_assert(sw_mpi_reduce(waiting, comm, sum, real, SW_SUM_EXACT) != SW_OK);
    ck_assert(sw_array_read(sum, 0, 1, &(double){0}) != SW_OK);
}
END_TEST

/* Each rank begins only when the one before it has sent, between its own halves. */
TEST(a_synchronous_queue_works_between_the_halves_of_a_large_exchange)
{
    sw_queue *waiting = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.synchronous = true}, &waiting));
    sw_mpi_halo *halo = ring_plan(LARGE, LARGE);
    sw_array *field = counting_array(0, 3 * LARGE);
    sw_array *token = counting_array(0, 1);
    if (rank > 0)
        OK(sw_mpi_receive(waiting, comm, token, left, 0));
    OK(sw_mpi_halo_exchange_begin(waiting, halo, &field, 1));
    if (right > 0)
        OK(sw_mpi_send(waiting, comm, token, right, 0));
    OK(sw_mpi_halo_exchange_end(waiting, halo, &field, 1));
    int32_t ghost = 0;
    OK(sw_array_read(field, 0, 1, &ghost));
    ck_assert_int_eq(ghost, LARGE);
}
END_TEST
