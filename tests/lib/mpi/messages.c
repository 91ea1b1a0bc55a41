#include "tests/lib/mpi/ranks.h"

#include <pthread.h>

static const size_t lengths[] = {0, 1, 8192, 8193, 300000};

TEST_EACH(live_length_travels_with_the_items, lengths)
{
    const size_t length = lengths[_i];
    const int32_t limit = rank + (int32_t)length;
    sw_array *src = counting_array(rank, length + 50);
    sw_array *dst = new_array(SW_I32, 1, length + 9);
    sw_array *copy = new_array(SW_I32, 1, length + 9);
    OK(sw_filter(queue, src, src, sw_where(src, SW_LT, &limit)));
    OK(sw_mpi_send(queue, comm, src, right, 3));
    OK(sw_mpi_receive(queue, comm, dst, left, 3));
    OK(sw_copy(queue, copy, dst));
    OK(sw_fill(queue, src, &limit));
    HOLDS(copy, counting(left, length), length);
}
END_TEST

TEST(receives_match_by_tag_and_submission_order_whatever_runs_first)
{
    sw_array *sources[] = {counting_array(10, LARGE), counting_array(20, 2), counting_array(30, 3)};
    sw_array *got[] = {new_array(SW_I32, 1, LARGE), new_array(SW_I32, 1, LARGE), new_array(SW_I32, 1, LARGE)};
    void *held = NULL;
    OK(sw_array_acquire(sources[0], SW_READ_WRITE, &held, NULL));
    OK(sw_mpi_send(queue, comm, sources[0], right, 0));
    OK(sw_mpi_send(queue, comm, sources[1], right, 0));
    OK(sw_mpi_send(queue, comm, sources[2], right, SW_MPI_MAX_TAG));
    OK(sw_mpi_receive(queue, comm, got[2], left, SW_MPI_MAX_TAG));
    OK(sw_mpi_receive(queue, comm, got[0], left, 0));
    OK(sw_mpi_receive(queue, comm, got[1], left, 0));
    HOLDS_VALUES(got[1], int32_t, 20, 21);
    HOLDS_VALUES(got[2], int32_t, 30, 31, 32);
    FAILS(sw_queue_wait(queue), SW_ERROR_DEADLOCK, "acquired by this thread");
    FAILS(sw_mpi_comm_destroy(comm), SW_ERROR_DEADLOCK, "acquired by this thread");
    OK(sw_array_release(sources[0]));
    HOLDS(got[0], counting(10, LARGE), LARGE);
}
END_TEST

TEST(a_long_backlog_is_received_in_order)
{
    enum {
        COUNT = 1500
    };
    sw_array *item = new_array(SW_I32, 1, 1);
    sw_array *landing = new_array(SW_I32, 1, 1);
    sw_array *all = new_array(SW_I32, 1, COUNT);
    OK(sw_set_length(queue, all, 0));
    for (int32_t i = 0; i < COUNT; i++) {
        OK(sw_fill(queue, item, &i));
        OK(sw_mpi_send(queue, comm, item, right, i % 40));
    }
    OK(sw_queue_wait(queue));
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < COUNT; i++) {
        OK(sw_mpi_receive(queue, comm, landing, left, i % 40));
        OK(sw_append(queue, all, landing));
    }
    HOLDS(all, counting(0, COUNT), COUNT);
}
END_TEST

TEST(many_large_messages_are_received_in_any_order)
{
    enum {
        COUNT = 300
    };
    sw_array *arrays[COUNT];
    for (int m = 0; m < COUNT; m++)
        OK(sw_mpi_send(queue, comm, counting_array(m + rank, LARGE), right, m));
    for (int m = COUNT; m-- > 0;)
        OK(sw_mpi_receive(queue, comm, arrays[m] = new_array(SW_I32, 1, LARGE), left, m));
    for (int m = 0; m < COUNT; m++)
        HOLDS(arrays[m], counting(m + left, LARGE), LARGE);
}
END_TEST

TEST(the_callers_own_traffic_is_left_alone)
{
    int own = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&own, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    sw_array *dst = new_array(SW_I32, 1, LARGE);
    OK(sw_mpi_receive(queue, comm, dst, left, 0));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(sw_mpi_send(queue, comm, counting_array(rank, LARGE), right, 0));
    HOLDS(dst, counting(left, LARGE), LARGE);
    MPI_Send(&rank, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    ck_assert_int_eq(own, left);
}
END_TEST

TEST(a_second_communicator_works_while_the_first_waits)
{
    sw_array *late = new_array(SW_I32, 1, 1);
    OK(sw_mpi_receive(queue, comm, late, left, 0));
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    sw_mpi_comm *second = NULL;
    OK(sw_mpi_comm_create(runner, half, NULL, &second));
    MPI_Comm_free(&half);
    sw_array *least = counting_array(rank, 1);
    OK(sw_mpi_all_reduce(queue, second, least, least, SW_MIN));
    HOLDS_VALUES(least, int32_t, rank % 2);
    OK(sw_mpi_comm_destroy(second));
    OK(sw_mpi_send(queue, comm, counting_array(rank, 1), right, 0));
    HOLDS_VALUES(late, int32_t, left);
}
END_TEST

TEST(a_message_waits_for_its_queues_events)
{
    sw_queue *gated = NULL;
    sw_event *event = NULL;
    sw_array *blocker = counting_array(0, 1);
    sw_array *dst = new_array(SW_I32, 1, 1);
    sw_array *later = new_array(SW_I32, 1, 1);
    void *data = NULL;
    OK(sw_queue_create(runner, NULL, &gated));
    OK(sw_event_create(&event));
    OK(sw_array_acquire(blocker, SW_WRITE, &data, NULL));
    OK(sw_fill(queue, blocker, &rank));
    OK(sw_event_record(queue, event));
    OK(sw_queue_wait_event(gated, event));
    OK(sw_mpi_send(gated, comm, counting_array(7, 1), rank, 0));
    OK(sw_mpi_receive(queue, comm, dst, rank, 0));
    OK(sw_mpi_send(queue, comm, counting_array(8, 1), rank, 0));
    OK(sw_mpi_receive(queue, comm, later, rank, 0));
    HOLDS_VALUES(later, int32_t, 8);
    FAILS(sw_array_try_acquire(dst, SW_READ, &data, NULL), SW_ERROR_BUSY, "pending");
    OK(sw_array_release(blocker));
    HOLDS_VALUES(dst, int32_t, 7);
    OK(sw_event_destroy(event));
}
END_TEST

TEST(synchronous_queues_may_all_send_first)
{
    sw_queue *waiting = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.synchronous = true}, &waiting));
    sw_array *one = counting_array(rank, LARGE);
    sw_array *other = counting_array(-rank, LARGE);
    OK(sw_mpi_send(waiting, comm, one, right, 0));
    OK(sw_mpi_send(waiting, comm, other, left, 1));
    OK(sw_mpi_receive(waiting, comm, one, left, 0));
    OK(sw_mpi_receive(waiting, comm, other, right, 1));
    HOLDS(one, counting(left, LARGE), LARGE);
    HOLDS(other, counting(-right, LARGE), LARGE);
    OK(sw_mpi_send(waiting, comm, one, right, 0));
    FAILS(sw_mpi_receive(waiting, comm, new_array(SW_I32, 1, 2), left, 0), SW_ERROR_CAPACITY, "too small");
}
END_TEST

typedef struct relay {
    pthread_t thread;
    int tag;
    sw_array *arrays[2];
    sw_status status;
} relay;

enum {
    LAPS = 21
};

static void *pass_around(void *argument)
{
    relay *own = argument;
    for (int lap = 0; lap < LAPS && own->status == SW_OK; lap++) {
        own->status = sw_mpi_send(queue, comm, own->arrays[lap % 2], right, own->tag);
        if (own->status == SW_OK)
            own->status = sw_mpi_receive(queue, comm, own->arrays[1 - lap % 2], left, own->tag);
    }
    return NULL;
}

TEST(threads_with_their_own_tags_share_a_communicator)
{
    relay relays[4];
    for (int t = 0; t < (int)COUNT_OF(relays); t++) {
        relays[t] = (relay){
            .tag = t,
            .arrays = {counting_array(100 * t + rank, t % 2 ? LARGE : 5), new_array(SW_I32, 1, LARGE)}};
        ck_assert_int_eq(pthread_create(&relays[t].thread, NULL, pass_around, &relays[t]), 0);
    }
    for (int t = 0; t < (int)COUNT_OF(relays); t++) {
        pthread_join(relays[t].thread, NULL);
        OK(relays[t].status);
        const size_t length = t % 2 ? LARGE : 5;
        HOLDS(relays[t].arrays[1], counting(100 * t + (rank + LAPS * (ranks - 1)) % ranks, length), length);
    }
}
END_TEST

TEST_WITH(a_message_may_exceed_four_gibibytes, TEST_LONG, 1)
{
    NEEDS_RANKS(2);
    const size_t length = ((size_t)1 << 29) + 5;
    sw_array *array = rank < 2 ? new_array(SW_I64, 1, length) : NULL;
    if (rank == 0) {
        OK(sw_iota(queue, array, NULL, NULL));
        OK(sw_mpi_send(queue, comm, array, 1, 0));
    } else if (rank == 1) {
        sw_array *sum = new_array(SW_I64, 1, 1);
        OK(sw_mpi_receive(queue, comm, array, 0, 0));
        OK(sw_reduce(queue, sum, array, SW_SUM));
        HOLDS_VALUES(sum, int64_t, (int64_t)(length * (length - 1) / 2));
    }
}
END_TEST
