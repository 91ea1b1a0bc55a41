/* The subscripts that are checked once for a whole loop, on every device. */
#include "tests/support/harness.h"

#include <stdio.h>

SW_KERNEL(twice, (SW_OUT(double, y), SW_IN(double, x)), { y[i] = 2 * x[i]; });
SW_KERNEL(spread, (SW_INOUT(double, y), SW_IN(double, x), SW_IN(double, s)),
          { y[i] = s[2] * (x[i - 1] + x[i + 2]); });
SW_KERNEL(ahead, (SW_INOUT(double, y), SW_IN(double, x)), { y[i] = x[i + 1]; });
SW_KERNEL(behind, (SW_INOUT(double, y), SW_IN(double, x)), { y[i] = x[i - 1]; });
SW_KERNEL(guarded, (SW_OUT(double, y), SW_IN(double, x)), {
    y[i] = (i > 0 ? x[i - 1] : 0) + (i + 1 < SW_LENGTH(x) && x[i + 1] > 0);
    if (i >= SW_LENGTH(x))
        return;
    y[i] += x[i];
});
SW_KERNEL_2D(outer, (SW_OUT(double, y), SW_IN(double, x)), { y[SW_POSITION] = x[i] * x[j + 1]; });
SW_KERNEL_2D(smooth, (SW_INOUT(double, v), SW_IN(double, u)),
             { SW_AT(v, i, j) = SW_AT(u, i - 1, j) + SW_AT(u, i, j + 1); });
SW_KERNEL(shifted, (SW_INOUT(double, y), SW_IN(double, u)), { y[i] = SW_AT(u, i + 1); });
SW_PREDICATE(rises, (SW_IN(double, x)), { return x[i + 1] > x[i]; });
SW_SETTER(take, (SW_OUT(double, y), SW_IN(double, x)), { y[j] = x[i]; });

static sw_array *zeros(size_t length)
{
    return array_of(SW_F64, 1, length, test_alloc((length + 1) * sizeof(double)));
}

TEST(refuse_a_short_array_at_submission)
{
    sw_array *y = zeros(1000);
    FAILS(sw_for(SW_NAMED(queue, "scale"), &twice, 1000, SW_ARGS(y, zeros(10))), SW_ERROR_INDEX,
          "sw_for \"scale\": kernel twice uses x[999], but x has 10 items");
    FAILS(sw_for_range(queue, &twice, sw_range_1d(1, 99), SW_ARGS(y, zeros(100))), SW_ERROR_INDEX,
          "kernel twice uses y[98], but y has 98 items");
    FAILS(sw_for_each(queue, &behind, y, SW_ARGS(y, zeros(1000))), SW_ERROR_INDEX,
          "uses x[-1], but x has 1000 items");
    FAILS(sw_for_range(queue, &outer, sw_range_2d(0, 3, 0, 5), SW_ARGS(y, zeros(5))), SW_ERROR_INDEX,
          "uses x[5]");
    FAILS(sw_for_range(queue, &ahead, sw_range_1d(INT64_MAX - 9, INT64_MAX - 1), SW_ARGS(y, y)),
          SW_ERROR_INDEX, "an array has fewer than 2^40 items");
    OK(sw_for_range(queue, &outer, sw_range_2d(0, 3, 5, 5), SW_ARGS(zeros(0), zeros(0))));
    HOLDS(y, test_alloc(1000 * sizeof(double)), 1000);
}

TEST(refuse_exactly_the_loops_that_leave_an_array)
{
    for (int round = 0; round < 300; round++) {
        const int64_t begin = (int64_t)random_below(4) - 1;
        const int64_t end = (int64_t)random_below(7);
        const int64_t y = (int64_t)random_below(4) + 3;
        const int64_t x = (int64_t)random_below(6) + 4;
        const int64_t s = (int64_t)random_below(4) + 2;
        bool leaves = false;
        for (int64_t i = begin; i < end; i++)
            leaves |= i < 1 || i >= y || i + 2 >= x || s <= 2;
        FAILS(sw_for_range(queue, &spread, sw_range_1d(begin, end), SW_ARGS(zeros(y), zeros(x), zeros(s))),
              leaves ? SW_ERROR_INDEX : SW_OK, "");
    }
    OK(sw_queue_wait(queue));
}

TEST(leave_guarded_subscripts_alone)
{
    sw_array *y = zeros(3);
    OK(sw_for(queue, &guarded, 3, SW_ARGS(y, ARRAY(SW_F64, double, 10, 20))));
    HOLDS_VALUES(y, double, 11, 30, 20);
}

/* The filter's result is the loop's count, or the length that it needs. */
TEST_WITH(check_a_filters_length_when_the_loop_runs, 0, 4)
{
    const bool records = _i % 2;
    const bool counts = _i / 2;
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *source = ARRAY(SW_F64, double, 1, 2, 3, 4, 5, 6);
        sw_array *kept = zeros(6);
        sw_array *y = zeros(6);
        sw_array *four = zeros(4);
        sw_array *after = zeros(6);
        double limit = 0;
        sw_graph *graph = NULL;
        for (int round = 0; round < 4; round++) {
            const bool fails = round == 2;
            limit = counts == fails ? 4 : 3;
            if (records && !graph) {
                OK(sw_graph_begin(queues[q], &graph));
                OK(sw_graph_parameter(graph, &limit, sizeof limit));
            }
            sw_status status = SW_OK;
            if (!records || round == 0) {
                OK(sw_filter(queues[q], kept, source, sw_where(source, SW_LE, &limit)));
                status = counts ? sw_for_each(queues[q], &ahead, kept, SW_ARGS(y, four))
                                : sw_for(queues[q], &ahead, 3, SW_ARGS(y, kept));
                OK(sw_copy(queues[q], after, y));
            }
            if (records && round == 0)
                OK(sw_graph_end(graph));
            if (records)
                OK(sw_graph_launch(queues[q], graph));
            FAILS(status ? status : sw_queue_wait(queues[q]), fails ? SW_ERROR_INDEX : SW_OK,
                  !fails   ? ""
                  : counts ? "kernel ahead uses x[4], but x has 4 items"
                           : "kernel ahead uses x[3], but x has 3 items");
            OK(sw_array_clear_error(y));
        }
        OK(sw_graph_destroy(graph));
    }
}

TEST(check_against_a_shape)
{
    sw_array *u = zeros(20);
    sw_array *v = zeros(12);
    FAILS(sw_for_range(queue, &smooth, sw_range_2d(0, 3, 0, 4), SW_ARGS(v, u)), SW_ERROR_ARGUMENT,
          "gives SW_AT 2 subscripts for v, but it has no shape");
    OK(sw_array_set_shape(u, sw_range_2d(-1, 3, 0, 5)));
    OK(sw_array_set_shape(v, sw_range_2d(0, 3, 0, 4)));
    OK(sw_for_range(queue, &smooth, sw_range_2d(0, 3, 0, 4), SW_ARGS(v, u)));
    OK(sw_array_set_shape(u, sw_range_2d(-1, 4, 0, 4)));
    FAILS(sw_for_range(queue, &smooth, sw_range_2d(0, 3, 0, 4), SW_ARGS(v, u)), SW_ERROR_INDEX,
          "kernel smooth uses 4 as subscript 2 of u, but its shape allows 0 to 3");
    sw_array *y = zeros(15);
    OK(sw_array_set_shape(u, sw_range_1d(-4, 16)));
    OK(sw_for_each(queue, &shifted, y, SW_ARGS(y, u)));
    OK(sw_array_set_shape(u, sw_range_1d(-5, 15)));
    FAILS(sw_for_each(queue, &shifted, y, SW_ARGS(y, u)), SW_ERROR_INDEX,
          "uses 15 as subscript 1 of u, but its shape allows -5 to 14");
    OK(sw_queue_wait(queue));
}

TEST(check_predicates_and_setters)
{
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *x = ARRAY(SW_F64, double, 1, 2, 0, 3, 4, 0);
        sw_array *y = zeros(6);
        FAILS(sw_for_kept(queues[q], &take, sw_satisfying_each(&rises, x, SW_ARGS(x)), SW_ARGS(y, x)),
              SW_ERROR_INDEX, "kernel rises uses x[6], but x has 6 items");
        OK(sw_for_kept(queues[q], &take, sw_satisfying(&rises, 5, SW_ARGS(x)),
                       SW_ARGS(y, ARRAY(SW_F64, double, 5, 6, 7, 8))));
        HOLDS_VALUES(y, double, 5, 7, 8);
        OK(sw_for_kept(queues[q], &take, sw_satisfying(&rises, 5, SW_ARGS(x)), SW_ARGS(y, zeros(2))));
        FAILS(sw_queue_wait(queues[q]), SW_ERROR_INDEX,
              "iteration 2 of kernel take uses x[2], but x has 2 items");
    }
}
