#include "tests/lib/mpi/ranks.h"

static const size_t lengths[] = {0, 40, 3 * (size_t)LARGE};

/* Every rank draws all ranks' destinations. Rank 0 starts with the fewest items, and gets the most. */
TEST_EACH(items_arrive_in_the_order_of_ranks_and_positions, lengths)
{
    const size_t most = lengths[_i] * (size_t)(ranks * ranks);
    int32_t *numbers = counting(0, most);
    uint8_t(*triples)[3] = (void *)random_bytes(3 * most);
    int32_t *goals = counting(0, most);
    for (size_t i = 0; i < most; i++)
        goals[i] = random_below(9) ? (int32_t)random_below(1 + random_below((size_t)ranks)) : MPI_PROC_NULL;
    const size_t first = lengths[_i] * (size_t)(rank * rank);
    const size_t length = lengths[_i] * (size_t)(2 * rank + 1);
    sw_array *arrays[] = {array_of(SW_U8, 3, length, triples + first), counting_array((int32_t)first, length),
                          array_of(SW_I32, 1, length, goals + first)};
    OK(sw_mpi_migrate(queue, comm, arrays, COUNT_OF(arrays), arrays[2]));

    size_t kept = 0;
    for (size_t i = 0; i < most; i++) {
        if (goals[i] != rank)
            continue;
        memmove(triples[kept], triples[i], sizeof *triples);
        numbers[kept] = numbers[i];
        goals[kept++] = rank;
    }
    HOLDS(arrays[0], triples, kept);
    HOLDS(arrays[1], numbers, kept);
    HOLDS(arrays[2], goals, kept);
}
END_TEST

TEST(a_migration_that_fails_anywhere_moves_nothing)
{
    NEEDS_RANKS(2);
    const bool is_odd_one = rank == ranks - 1;
    sw_array *goals = ARRAY(SW_I32, int32_t, ranks - 1);
    sw_array *items = NULL;
    OK(sw_array_wrap(runner, counting(rank, 1), SW_I32, 1, 1, &items));
#define FAILS_FOR(own_status, text, ...)                                                                     \
    FAILS(sw_mpi_migrate(queue, comm, __VA_ARGS__), is_odd_one ? (own_status) : SW_ERROR_PEER, text)
    FAILS_FOR(SW_ERROR_CAPACITY, "but wraps memory with room for 1", &items, 1, goals);
    FAILS_FOR(SW_ERROR_INDEX, "destinations[0] is 99", &items, 1, is_odd_one ? counting_array(99, 1) : goals);
    FAILS_FOR(SW_ERROR_LENGTH, "destinations has length 2", &items, 1,
              is_odd_one ? counting_array(0, 2) : goals);
    FAILS_FOR(SW_ERROR_TYPE, "must have i32", &items, 1, is_odd_one ? ARRAY(SW_F32, float, 0) : goals);
    FAILS_FOR(SW_ERROR_ARGUMENT, "are the same", ((sw_array *[]){items, is_odd_one ? items : goals}), 2,
              goals);
    sw_array *other = is_odd_one ? ARRAY(SW_F32, float, 0) : counting_array(0, 1);
    ck_assert_int_ne(sw_mpi_migrate(queue, comm, &other, 1, goals), SW_OK);
    ck_assert_msg(strstr(sw_last_error(), "of other types"), "%s", sw_last_error());
    other = counting_array(0, 1);
    if (is_odd_one)
        spoil(other);
    FAILS_FOR(SW_ERROR_INDEX, "\"bad\": indexes[0] is 9", &other, 1, goals);
    FAILS(sw_queue_wait(queue), is_odd_one ? SW_ERROR_INDEX : SW_OK, "");
    HOLDS_VALUES(items, int32_t, rank);

    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    FAILS(sw_mpi_migrate(queue, comm, &items, 1, goals), SW_ERROR_STATE, "cannot be recorded");
    OK(sw_graph_destroy(graph));
    OK(sw_mpi_migrate(queue, comm, &items, 1, counting_array(right, 1)));
    HOLDS_VALUES(items, int32_t, left);
    if (is_odd_one)
        OK(sw_mpi_comm_abort(comm, "enough"));
    FAILS_FOR(SW_ERROR_STATE, "aborted", &items, 1, goals);
    FAILS(sw_mpi_comm_destroy(comm), is_odd_one ? SW_OK : SW_ERROR_PEER, "");
}
END_TEST
