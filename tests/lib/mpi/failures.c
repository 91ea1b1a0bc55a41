#include "tests/lib/mpi/ranks.h"

static const size_t lengths[] = {3, LARGE};

/* The communicator is still in step. */
static void expect_ring_to_work(void)
{
    sw_array *dst = new_array(SW_I32, 1, 1);
    OK(sw_mpi_send(queue, comm, counting_array(rank, 1), right, 0));
    OK(sw_mpi_receive(queue, comm, dst, left, 0));
    HOLDS_VALUES(dst, int32_t, left);
}

TEST_EACH(a_failure_is_passed_down_a_chain_with_its_first_cause, lengths)
{
    sw_array *array = new_array(SW_I32, 1, lengths[_i]);
    if (rank == 0)
        spoil(array);
    else
        OK(sw_mpi_receive(SW_NAMED(queue, "chain"), comm, array, left, 0));
    if (right > 0)
        OK(sw_mpi_send(queue, comm, array, right, 0));
    const sw_status status = rank == 0 ? SW_ERROR_INDEX : SW_ERROR_PEER;
    const char *text = rank == 0
                           ? "indexes[0] is 9"
                           : "sw_mpi_receive \"chain\": rank 0 failed: sw_gather \"bad\": indexes[0] is 9";
    FAILS(sw_queue_wait(queue), status, text);
    FAILS(sw_array_acquire(array, SW_READ, &(void *){NULL}, NULL), status, text);

    OK(sw_mpi_send(queue, comm, counting_array(5, 2), right, 0));
    OK(sw_mpi_receive(queue, comm, array, left, 0));
    HOLDS_VALUES(array, int32_t, 5, 6);
}
END_TEST

TEST_EACH(items_that_do_not_suit_the_destination_are_an_error, lengths)
{
    const size_t length = lengths[_i];
    sw_array *src = counting_array(0, length);
    int32_t *memory = test_alloc(length * sizeof *memory);
    sw_array *small = NULL;
    OK(sw_array_wrap(runner, memory, SW_I32, 1, length - 1, &small));
    OK(sw_mpi_send(queue, comm, src, right, 0));
    OK(sw_mpi_receive(queue, comm, small, left, 0));
    FAILS(sw_queue_wait(queue), SW_ERROR_CAPACITY, "the destination is too small: rank");
    size_t needed = 0;
    OK(sw_array_needed_capacity(small, &needed));
    ck_assert_uint_eq(needed, length);
    ck_assert_int_eq(memory[length - 1], 0);

    OK(sw_mpi_send(queue, comm, src, right, 0));
    OK(sw_mpi_receive(queue, comm, new_array(SW_F32, 1, length), left, 0));
    FAILS(sw_queue_wait(queue), SW_ERROR_TYPE, "sent i32 items of width 1, but the destination has f32");
    expect_ring_to_work();
}
END_TEST

TEST_EACH(a_shaped_destination_takes_only_its_own_length, lengths)
{
    const size_t length = lengths[_i];
    sw_array *dst = new_array(SW_I32, 1, length);
    OK(sw_array_set_shape(dst, sw_range_1d(-1, (int64_t)length - 1)));
    OK(sw_mpi_send(queue, comm, counting_array(0, length - 1), right, 0));
    OK(sw_mpi_receive(queue, comm, dst, left, 0));
    FAILS(sw_queue_wait(queue), SW_ERROR_LENGTH, "but has a shape of");
    OK(sw_array_clear_error(dst));
    HOLDS(dst, test_alloc(length * sizeof(int32_t)), length);
    OK(sw_mpi_send(queue, comm, counting_array(4, length), right, 0));
    OK(sw_mpi_receive(queue, comm, dst, left, 0));
    HOLDS(dst, counting(4, length), length);
}
END_TEST

TEST_EACH(a_refused_call_still_takes_its_turn, lengths)
{
    FAILS(sw_mpi_send(queue, comm, new_array(SW_I32, 1, 4), right, 0), SW_ERROR_UNWRITTEN,
          "never been written");
    OK(sw_mpi_receive(queue, comm, new_array(SW_I32, 1, 4), left, 0));
    FAILS(sw_queue_wait(queue), SW_ERROR_PEER, "failed: sw_mpi_send: the source has never been written");

    OK(sw_mpi_send(queue, comm, counting_array(9, lengths[_i]), right, 0));
    FAILS(sw_mpi_receive(queue, comm, NULL, left, 0), SW_ERROR_ARGUMENT, "the destination is NULL");
    OK(sw_queue_wait(queue));
    expect_ring_to_work();
}
END_TEST

TEST(bad_arguments_are_refused)
{
    sw_array *array = counting_array(0, 1);
    FAILS(sw_mpi_send(queue, NULL, array, 0, 0), SW_ERROR_ARGUMENT, "sw_mpi_send: comm is NULL");
    FAILS(sw_mpi_send(queue, comm, array, ranks, 0), SW_ERROR_ARGUMENT, "there is no rank");
    FAILS(sw_mpi_receive(queue, comm, array, MPI_ANY_SOURCE, 0), SW_ERROR_ARGUMENT, "there is no rank");
    FAILS(sw_mpi_receive(queue, comm, array, 0, SW_MPI_MAX_TAG + 1), SW_ERROR_ARGUMENT, "the tag is 32768");
    FAILS(sw_mpi_all_reduce(NULL, comm, array, array, SW_SUM), SW_ERROR_ARGUMENT, "queue is NULL");
    FAILS(sw_mpi_all_reduce(queue, comm, array, NULL, SW_SUM), SW_ERROR_ARGUMENT, "the source is NULL");
    FAILS(sw_mpi_comm_abort(NULL, ""), SW_ERROR_ARGUMENT, "comm is NULL");
    OK(sw_mpi_comm_destroy(NULL));

    sw_runner *other = NULL;
    sw_queue *other_queue = NULL;
    sw_array *other_array = NULL;
    FAILS(sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &other), SW_ERROR_CONFLICT, "running already");
    OK(sw_runner_create(NULL, &other));
    OK(sw_queue_create(other, NULL, &other_queue));
    OK(sw_array_create(other, SW_I32, 1, 1, &other_array));
    FAILS(sw_mpi_send(other_queue, comm, other_array, right, 0), SW_ERROR_ARGUMENT, "another runner");
    FAILS(sw_mpi_receive(queue, comm, other_array, left, 0), SW_ERROR_ARGUMENT, "another runner");
    OK(sw_runner_destroy(other));

    sw_mpi_comm *second = NULL;
    FAILS(sw_mpi_comm_create(runner, MPI_COMM_NULL, NULL, &second), SW_ERROR_ARGUMENT, "MPI_COMM_NULL");
    FAILS(sw_mpi_comm_create(rank == 0 ? NULL : runner, MPI_COMM_WORLD, NULL, &second),
          rank == 0 ? SW_ERROR_ARGUMENT : SW_ERROR_PEER, "sw_mpi_comm_create: runner is NULL");
    expect_ring_to_work();
}
END_TEST

/* Rank 0 leaves while it waits for the others, and they for it. */
TEST_WITH(a_rank_that_leaves_fails_only_what_it_has_not_matched, 0, 2)
{
    NEEDS_RANKS(2);
    const bool aborts = _i;
    sw_array *large = counting_array(0, LARGE);
    if (rank == 0) {
        for (int peer = 1; peer < ranks; peer++) {
            OK(sw_mpi_send(queue, comm, large, peer, 0));
            OK(sw_mpi_send(queue, comm, counting_array(0, 1), peer, 5));
        }
        OK(sw_mpi_receive(queue, comm, new_array(SW_I32, 1, 1), 1, 6));
        if (aborts) {
            OK(sw_mpi_comm_abort(comm, "no mesh, 100%s"));
            FAILS(sw_mpi_send(queue, comm, large, 1, 0), SW_ERROR_STATE, "this rank has aborted");
            sw_array *kept = counting_array(3, 1);
            FAILS(sw_mpi_all_reduce(queue, comm, kept, counting_array(7, 1), SW_SUM), SW_ERROR_STATE,
                  "has aborted");
            HOLDS_VALUES(kept, int32_t, 3);
        }
        OK(sw_mpi_comm_destroy(comm));
        FAILS(sw_queue_wait(queue), SW_ERROR_PEER, "rank 1 has destroyed its communicator");
        return;
    }
    const char *text = aborts ? "rank 0 aborted: no mesh, 100%s" : "rank 0 has destroyed its communicator";
    sw_array *delivered = new_array(SW_I32, 1, LARGE);
    OK(sw_mpi_receive(queue, comm, delivered, 0, 0));
    OK(sw_mpi_receive(queue, comm, new_array(SW_I32, 1, 1), 0, 0));
    FAILS(sw_queue_wait(queue), SW_ERROR_PEER, text);
    HOLDS(delivered, counting(0, LARGE), LARGE);
    OK(sw_mpi_send(queue, comm, large, 0, 0));
    FAILS(sw_queue_wait(queue), SW_ERROR_PEER, text);
    OK(sw_mpi_all_reduce(queue, comm, large, large, SW_SUM));
    FAILS(sw_queue_wait(queue), SW_ERROR_PEER, text);
    FAILS(sw_mpi_comm_destroy(comm), aborts ? SW_ERROR_PEER : SW_OK, aborts ? text : "");
}
END_TEST

TEST(destroying_a_runner_ends_messages_that_nobody_will_match)
{
    sw_runner *doomed = NULL;
    sw_mpi_comm *its_comm = NULL;
    sw_queue *its_queue = NULL;
    sw_array *array = NULL;
    OK(sw_runner_create(NULL, &doomed));
    OK(sw_mpi_comm_create(doomed, MPI_COMM_WORLD, NULL, &its_comm));
    OK(sw_queue_create(doomed, NULL, &its_queue));
    OK(sw_array_wrap(doomed, counting(0, LARGE), SW_I32, 1, LARGE, &array));
    OK(sw_mpi_send(its_queue, its_comm, array, right, 1));
    OK(sw_mpi_receive(its_queue, its_comm, array, left, 2));
    FAILS(sw_runner_destroy(doomed), SW_ERROR_PEER, "without the matching receive");
}
END_TEST
