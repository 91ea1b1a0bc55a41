/* Filters with a user's predicate or setter. */
#include "tests/support/flags.h"

SW_PREDICATE(is_set, (SW_IN(uint8_t, flags)), { return flags[i]; });
SW_PREDICATE(divisible, (SW_VALUE(int64_t, divisor)), { return i % divisor == 0; });
SW_PREDICATE(starts_a_run, (SW_IN(int32_t, x)), { return i == 0 || x[i] != x[i - 1]; });

SW_SETTER(square, (SW_OUT(int64_t, squares)), { squares[j] = i * i; });
SW_SETTER(split, (SW_OUT(int32_t, values), SW_OUT(int64_t, places), SW_IN(int32_t, x)), {
    values[j] = x[i];
    places[j] = i;
});
SW_SETTER(number, (SW_INOUT(int32_t, x), SW_VALUE(int32_t, first)),
          { x[SW_LENGTH(x) - 1 - i] = first + (int32_t)j; });

static const size_t item_sizes[] = {1, 2, 4, 8, 16, 24, 3000};

TEST_EACH(moves_what_a_predicate_keeps, item_sizes)
{
    const size_t size = item_sizes[_i];
    const size_t length = 500000 / size + 3;
    const char *items = random_bytes(length * size);
    const uint8_t *flags = random_flags(length, 50);
    sw_array *src = array_of(SW_U8, size, length, items);
    sw_array *kept = new_array(SW_U8, size, length);
    sw_array *rest = new_array(SW_U8, size, length);
    sw_array *set = array_of(SW_U8, 1, length, flags);
    const sw_selector selector = sw_satisfying_each(&is_set, src, SW_ARGS(set));
    OK(sw_partition(queue, kept, rest, src, selector));
    OK(sw_filter(queue, src, src, selector));
    expect_flagged(kept, items, size, flags, length, true);
    expect_flagged(rest, items, size, flags, length, false);
    expect_flagged(src, items, size, flags, length, true);
}

TEST_EACH(evaluates_a_predicate_before_overwriting_its_arrays, item_sizes)
{
    const size_t size = item_sizes[_i];
    const size_t length = 500000 / size + 3;
    const char *items = random_bytes(length * size);
    int32_t *runs = test_alloc(length * sizeof *runs);
    uint8_t *starts = random_flags(length, 70);
    starts[0] = 1;
    for (size_t at = 1; at < length; at++)
        runs[at] = runs[at - 1] + (starts[at] != 0);
    sw_array *fields[] = {array_of(SW_I32, 1, length, runs), array_of(SW_U8, size, length, items)};
    sw_array *alone = array_of(SW_I32, 1, length, runs);
    OK(sw_filter_many(queue, fields, fields, 2,
                      sw_satisfying_each(&starts_a_run, fields[0], SW_ARGS(fields[0]))));
    OK(sw_filter(queue, alone, alone, sw_satisfying(&starts_a_run, length, SW_ARGS(alone))));
    expect_flagged(fields[0], runs, sizeof *runs, starts, length, true);
    expect_flagged(fields[1], items, size, starts, length, true);
    expect_flagged(alone, runs, sizeof *runs, starts, length, true);
}

TEST(runs_over_positions_with_no_array)
{
    const size_t count = 100001;
    int64_t divisor = 7;
    const sw_selector sevens = sw_satisfying(&divisible, count, SW_ARGS(&divisor));
    memset(&divisor, 0, sizeof divisor);
    const size_t kept = count / 7 + 1;
    sw_array *list = new_array(SW_I64, 1, kept);
    sw_array *squares = new_array(SW_I64, 1, kept);
    OK(sw_filter_indexes(queue, list, sevens));
    OK(sw_for_kept(queue, &square, sevens, SW_ARGS(squares)));
    int64_t *expected = test_alloc(kept * sizeof *expected);
    for (size_t at = 0; at < kept; at++)
        expected[at] = 7 * (int64_t)at;
    HOLDS(list, expected, kept);
    for (size_t at = 0; at < kept; at++)
        expected[at] *= expected[at];
    HOLDS(squares, expected, kept);

    OK(sw_for_kept(queue, &square, sw_satisfying(&divisible, 0, SW_ARGS(&(int64_t){1})), SW_ARGS(squares)));
    HOLDS(squares, "", 0);
}

TEST(sets_several_outputs_from_a_live_length)
{
    sw_array *x = ARRAY(SW_I32, int32_t, 4, 0, -2, 0, 9, 5);
    sw_array *places = new_array(SW_I64, 1, 3);
    OK(sw_filter(queue, x, x, sw_flagged(x)));
    OK(sw_for_kept(queue, &split, sw_where(x, SW_GT, &(int32_t){0}), SW_ARGS(x, places, x)));
    HOLDS_VALUES(x, int32_t, 4, 9, 5);
    HOLDS_VALUES(places, int64_t, 0, 2, 3);
}

TEST(lets_a_setter_overwrite_its_keys_anywhere)
{
    const size_t length = 100000;
    int32_t *items = test_alloc(length * sizeof *items);
    for (size_t at = 0; at < length / 2; at++)
        items[at] = 1;
    sw_array *x = array_of(SW_I32, 1, length, items);
    OK(sw_for_kept(queue, &number, sw_flagged(x), SW_ARGS(x, &(int32_t){10})));
    for (size_t at = 0; at < length / 2; at++)
        items[length - 1 - at] = 10 + (int32_t)at;
    HOLDS(x, items, length);
}

TEST(stops_a_setter_at_its_capacity)
{
    const size_t capacity = 10001;
    int64_t *memory = test_alloc((capacity + 1) * sizeof *memory);
    sw_array *squares = NULL;
    OK(sw_array_wrap(runner, memory, SW_I64, 1, capacity, &squares));
    OK(sw_for_kept(queue, &square, sw_satisfying(&divisible, 100000, SW_ARGS(&(int64_t){2})),
                   SW_ARGS(squares)));
    FAILS(sw_queue_wait(queue), SW_ERROR_CAPACITY, "squares is too small: the result has 50000 items");
    OK(sw_array_destroy(squares));
    ck_assert_int_eq(memory[capacity], 0);
}

TEST(follows_a_graphs_parameters)
{
    const size_t length = 20000;
    sw_array *numbers = new_array(SW_I64, 1, length);
    sw_array *multiples = new_array(SW_I64, 1, length);
    int64_t *expected = test_alloc(length * sizeof *expected);
    OK(sw_filter_indexes(queue, numbers, sw_satisfying(&divisible, length, SW_ARGS(&(int64_t){1}))));
    struct {
        int64_t limit;
        int64_t divisor;
    } now = {0, 1};
    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    OK(sw_graph_parameter(graph, &now, sizeof now));
    OK(sw_filter(queue, multiples, numbers, sw_where(numbers, SW_LT, &now.limit)));
    OK(sw_filter(queue, multiples, multiples,
                 sw_satisfying_each(&divisible, multiples, SW_ARGS(&now.divisor))));
    OK(sw_graph_end(graph));

    static const int64_t limits[] = {20000, 0, 5, 12345};
    for (size_t launch = 0; launch < COUNT_OF(limits); launch++, now.divisor++) {
        now.limit = limits[launch];
        OK(sw_graph_launch(queue, graph));
        size_t count = 0;
        for (int64_t value = 0; value < now.limit; value += now.divisor)
            expected[count++] = value;
        HOLDS(multiples, expected, count);
    }
}

SW_PREDICATE(in_tables, (SW_VALUE(double[25], a), SW_VALUE(double[25], b), SW_VALUE(double[25], c)),
             { return a[i] < b[i] + c[i]; });
SW_PREDICATE(writes, (SW_INOUT(int32_t, x)), { return x[i]++; });

TEST_WITH(refuses_a_bad_predicate, TEST_ONCE, 1)
{
    sw_array *x = ARRAY(SW_I32, int32_t, 1, 2);
    const int64_t two = 2;
    const double table[25] = {0};
    const struct {
        sw_selector selector;
        sw_status status;
        const char *text;
    } cases[] = {
        {sw_satisfying(NULL, 2, NULL, 0), SW_ERROR_ARGUMENT, "kernel is NULL"},
        {sw_satisfying(&divisible, 2, NULL, 1), SW_ERROR_ARGUMENT, "arguments is NULL"},
        {sw_satisfying(&divisible, 2, NULL, 0), SW_ERROR_ARGUMENT, "takes 1 arguments, but was given 0"},
        {sw_satisfying(&divisible, 2, SW_ARGS(x)), SW_ERROR_ARGUMENT,
         "divisor is a value, but was given an array"},
        {sw_satisfying(&divisible, 2, SW_ARGS(&(int32_t){2})), SW_ERROR_TYPE, "divisor has type int64_t"},
        {sw_satisfying(&divisible, 2, SW_ARGS((int64_t *)NULL)), SW_ERROR_ARGUMENT, "divisor is NULL"},
        {sw_satisfying(&divisible, 3, SW_ARGS(&two)), SW_ERROR_LENGTH,
         "has length 2, but must have length 3"},
        {sw_satisfying_each(&divisible, NULL, SW_ARGS(&two)), SW_ERROR_ARGUMENT,
         "the selector's array is NULL"},
        {sw_satisfying(&is_set, 2, SW_ARGS(x)), SW_ERROR_TYPE, "flags has items of type uint8_t"},
        {sw_satisfying(&square, 2, SW_ARGS(x)), SW_ERROR_ARGUMENT,
         "is a setter, but this call needs a predicate"},
        {sw_satisfying(&writes, 2, SW_ARGS(x)), SW_ERROR_ARGUMENT, "a predicate writes no array"},
        {sw_satisfying(&in_tables, 2, SW_ARGS(&table, &table, &table)), SW_ERROR_ARGUMENT,
         "values take more than 512 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        FAILS(sw_filter(queue, x, x, cases[i].selector), cases[i].status, cases[i].text);
    FAILS(sw_filter_indexes(queue, x, sw_satisfying(&divisible, ((size_t)1 << 31) + 1, SW_ARGS(&two))),
          SW_ERROR_TYPE, "cannot hold all of the selector's 2147483649 positions");
    HOLDS_VALUES(x, int32_t, 1, 2);
}

TEST_WITH(refuses_a_bad_setter, TEST_ONCE, 1)
{
    sw_array *x = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *squares = new_array(SW_I64, 1, 2);
    FAILS(sw_for_kept(queue, NULL, sw_flagged(x), NULL, 0), SW_ERROR_ARGUMENT, "kernel is NULL");
    FAILS(sw_for_kept(queue, &starts_a_run, sw_flagged(x), SW_ARGS(x)), SW_ERROR_ARGUMENT,
          "this call needs a setter");
    FAILS(sw_for_kept(queue, &square, sw_flagged(x), SW_ARGS(x)), SW_ERROR_TYPE, "squares has items of type");
    FAILS(sw_for_kept(queue, &square, (sw_selector){{0}}, SW_ARGS(squares)), SW_ERROR_ARGUMENT,
          "the selector is invalid");
}

TEST_WITH(numbers_positions_beyond_32_bits, TEST_LONG, 1)
{
    const int64_t divisor = (1LL << 31) + 1;
    sw_array *list = new_array(SW_I64, 1, 3);
    OK(sw_filter_indexes(queue, list, sw_satisfying(&divisible, (1ULL << 32) + 3, SW_ARGS(&divisor))));
    HOLDS_VALUES(list, int64_t, 0, divisor, 2 * divisor);
}
