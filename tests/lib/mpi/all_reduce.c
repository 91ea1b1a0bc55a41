#include "tests/lib/mpi/ranks.h"

static const sw_scalar scalars[] = {SW_I8, SW_U16, SW_I32, SW_U64, SW_F32, SW_F64};

/* Random bits hold NaNs and sums that round differently in every order. */
TEST_EACH(all_reduce_gives_the_bits_of_a_reduction_in_rank_order, scalars)
{
    const sw_scalar scalar = scalars[_i];
    const size_t width = 3;
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    for (sw_reduction reduction = SW_SUM; reduction <= SW_MAX; reduction++) {
        const size_t length = (_i + reduction) % 2 ? 12000 : 700;
        const size_t bytes = length * width * sw_scalar_size(scalar);
        char *all = random_bytes(bytes * (size_t)ranks);
        sw_array *expected = new_array(scalar, length * width, 1);
        OK(sw_reduce(queue, expected, array_of(scalar, length * width, (size_t)ranks, all), reduction));

        sw_array *src = array_of(scalar, width, length, all + bytes * (size_t)rank);
        sw_array *dst = reduction == SW_MIN ? src : new_array(scalar, width, length + 4);
        OK(sw_mpi_all_reduce(queues[(size_t)(rank + _i) % queue_count], comm, dst, src, reduction));
        void *items = NULL;
        OK(sw_array_acquire(expected, SW_READ, &items, NULL));
        HOLDS(dst, ranks > 1 ? items : all, length);
        OK(sw_array_release(expected));
    }
}
END_TEST

TEST(all_reduce_takes_live_lengths)
{
    sw_array *array = counting_array(0, 10);
    for (int32_t limit = 3; limit >= 0; limit -= 3) {
        OK(sw_filter(queue, array, array, sw_where(array, SW_LT, &limit)));
        OK(sw_mpi_all_reduce(queue, comm, array, array, SW_SUM));
        HOLDS(array, ((const int32_t[]){0, ranks, 2 * ranks}), (size_t)limit);
    }
}
END_TEST

static void expect_failure(const char *text)
{
    ck_assert_int_ne(sw_queue_wait(queue), SW_OK);
    ck_assert_msg(strstr(sw_last_error(), text), "%s", sw_last_error());
}

TEST(one_ranks_disagreement_fails_every_rank)
{
    NEEDS_RANKS(2);
    const bool odd_one = rank == ranks - 1;
    sw_array *dst = new_array(SW_I32, 1, LARGE + 1);
    OK(sw_mpi_all_reduce(queue, comm, dst, counting_array(0, LARGE + odd_one), SW_SUM));
    expect_failure("has 20001 items, but this rank has 20000");
    OK(sw_mpi_all_reduce(queue, comm, dst, counting_array(0, 2), odd_one ? SW_MAX : SW_SUM));
    expect_failure("asks for another reduction");

    if (odd_one)
        FAILS(sw_mpi_all_reduce(queue, comm, dst, dst, SW_COUNT_NONZERO), SW_ERROR_ARGUMENT, "not SW_SUM");
    else
        OK(sw_mpi_all_reduce(queue, comm, dst, counting_array(0, 2), SW_SUM));
    if (!odd_one)
        FAILS(sw_queue_wait(queue), SW_ERROR_PEER, "sw_mpi_all_reduce: the reduction is 4");

    sw_array *src = counting_array(0, 2);
    if (odd_one)
        spoil(src);
    OK(sw_mpi_all_reduce(queue, comm, dst, src, SW_SUM));
    FAILS(sw_queue_wait(queue), odd_one ? SW_ERROR_INDEX : SW_ERROR_PEER, "\"bad\": indexes[0] is 9");

    OK(sw_mpi_all_reduce(queue, comm, dst, counting_array(1, 1), SW_SUM));
    HOLDS_VALUES(dst, int32_t, ranks);
}
END_TEST
