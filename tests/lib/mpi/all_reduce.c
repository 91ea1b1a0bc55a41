#include "tests/lib/mpi/ranks.h"

#include <math.h>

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
    expect_failure("items, but this rank has 2000");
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

/* Opposites of any size, and one small item, which the ranks share unevenly. */
TEST(an_exact_sum_does_not_depend_on_who_has_the_items)
{
    enum {
        PAIRS = 3000,
        WIDTH = 2,
        LENGTH = 2 * PAIRS + 1
    };
    double(*items)[WIDTH] = test_alloc(LENGTH * sizeof *items);
    for (size_t p = 0; p < PAIRS; p++) {
        for (size_t c = 0; c < WIDTH; c++) {
            items[p][c] = ldexp((double)(random_bits() >> 11), (int)random_below(600) - 300);
            items[LENGTH - 1 - p][c] = -items[p][c];
        }
    }
    items[PAIRS][0] = 0x1.23456789abcdep-700;
    items[PAIRS][1] = -3;
    const size_t first = (size_t)(LENGTH * rank * rank / (ranks * ranks));
    const size_t end = (size_t)(LENGTH * (rank + 1) * (rank + 1) / (ranks * ranks));
    sw_array *src = array_of(SW_F64, WIDTH, end - first, items + first);
    sw_array *dst = new_array(SW_F64, WIDTH, 3);
    OK(sw_mpi_reduce(queue, comm, dst, src, SW_SUM_EXACT));
    HOLDS(dst, items[PAIRS], 1);
    OK(sw_mpi_reduce(queue, comm, src, src, SW_SUM_EXACT));
    HOLDS(src, items[PAIRS], 1);

    // Each rank's own sum would round to 1.
    src = array_of(SW_F32, 1, rank == 0 ? 2 : 1, (const float[]){0x1.2p-24F / (float)ranks, 1});
    dst = new_array(SW_F32, 1, 1);
    OK(sw_mpi_reduce(queue, comm, dst, src, SW_SUM_EXACT));
    HOLDS_VALUES(dst, float, 1 + 0x1p-23F);
}
END_TEST

TEST(a_reduction_takes_all_items_of_all_ranks)
{
    // Rank 0 has none.
    sw_array *src = counting_array(rank * (rank - 1) / 2, (size_t)rank);
    const int32_t count = ranks * (ranks - 1) / 2;
    sw_array *dst = new_array(SW_I32, 1, 2);
    sw_array *nonzero = new_array(SW_I64, 1, 1);
    OK(sw_mpi_reduce(queue, comm, dst, src, SW_SUM));
    HOLDS_VALUES(dst, int32_t, count * (count - 1) / 2);
    OK(sw_mpi_reduce(queue, comm, dst, src, SW_MAX));
    HOLDS_VALUES(dst, int32_t, count ? count - 1 : INT32_MIN);
    OK(sw_mpi_reduce(queue, comm, dst, src, SW_SUM_EXACT));
    HOLDS_VALUES(dst, int32_t, count * (count - 1) / 2);
    OK(sw_mpi_reduce(queue, comm, nonzero, src, SW_COUNT_NONZERO));
    HOLDS_VALUES(nonzero, int64_t, count ? count - 1 : 0);
}
END_TEST

TEST(a_reduction_that_fails_on_one_rank_fails_on_all)
{
    sw_array *src = ARRAY(SW_F64, double, 1);
    sw_array *dst = new_array(SW_F64, 1, 1);
    FAILS(sw_mpi_reduce(queue, comm, dst, src, SW_MINLOC), SW_ERROR_ARGUMENT, "no position");
    FAILS(sw_mpi_reduce(queue, comm, rank == 0 ? new_array(SW_F32, 1, 1) : dst, src, SW_SUM_EXACT),
          rank == 0 ? SW_ERROR_TYPE : SW_OK, "");
    FAILS(sw_queue_wait(queue), rank == 0 ? SW_OK : SW_ERROR_PEER, rank == 0 ? "" : "destination has f32");
    OK(sw_mpi_reduce(queue, comm, dst, src, rank == 1 ? SW_SUM : SW_SUM_EXACT));
    if (ranks > 1)
        expect_failure("asks for another reduction");
    OK(sw_mpi_reduce(queue, comm, dst, src, SW_SUM_EXACT));
    HOLDS_VALUES(dst, double, ranks);
}
END_TEST
