/* Errors that show only when an operation runs, and how they pass down a graph. */
#include "tests/support/harness.h"

/* An array whose length the submitting thread cannot know, because it is still acquired. */
static sw_array *held_open(size_t capacity)
{
    sw_array *array = new_array(SW_I32, 1, capacity);
    void *data = NULL;
    OK(sw_array_acquire(array, SW_WRITE, &data, NULL));
    memset(data, 0, capacity * sizeof(int32_t));
    return array;
}

TEST(the_lowest_bad_position_is_reported_once)
{
    enum {
        LENGTH = 300000
    };
    int64_t *list = test_alloc(LENGTH * sizeof *list);
    for (size_t i = 70017; i < LENGTH; i += 1001)
        list[i] = (int64_t)i << 30;
    list[70017] = 4096;
    sw_array *indexes = array_of(SW_I64, 1, LENGTH, list);
    sw_array *field = array_of(SW_F64, 1, 4096, test_alloc(4096 * sizeof(double)));
    sw_queue **queues = NULL;
    for (size_t count = all_queues(&queues), q = 0; q < count; q++) {
        OK(sw_gather(SW_NAMED(queues[q], "halo"), new_array(SW_F64, 1, LENGTH), field, indexes));
        FAILS(sw_queue_wait(queues[q]), SW_ERROR_INDEX,
              "sw_gather \"halo\": indexes[70017] is 4096, but the source has 4096 items");
        OK(sw_queue_wait(queues[q]));
    }
}

TEST(negative_and_huge_indexes_are_shown_as_stored)
{
    sw_array *field = ARRAY(SW_F32, float, 1, 2);
    sw_array *out = new_array(SW_F32, 1, 2);
    OK(sw_gather(queue, out, field, ARRAY(SW_I32, int32_t, 0, -1)));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[1] is -1,");
    OK(sw_gather(queue, out, field, ARRAY(SW_I64, int64_t, INT64_MIN)));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[0] is -9223372036854775808,");
    OK(sw_gather(queue, out, field, ARRAY(SW_U64, uint64_t, (1ULL << 32) + 1)));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[0] is 4294967297,");
    sw_array *from_one = ARRAY(SW_I32, int32_t, 2, 0);
    OK(sw_array_set_index_base(from_one, 1));
    OK(sw_gather(queue, out, field, from_one));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX,
          "indexes[2] is 0, but the source has 2 items, counted from 1");
}

TEST(a_bad_index_writes_nothing_outside_the_live_items)
{
    int32_t *memory = test_alloc(8 * sizeof *memory);
    sw_array *field = NULL;
    OK(sw_array_wrap(runner, memory + 2, SW_I32, 1, 4, &field));
    OK(sw_set_length(queue, field, 3));
    sw_array *indexes = ARRAY(SW_I32, int32_t, 3, -1, 1, 4);
    OK(sw_scatter(queue, field, ARRAY(SW_I32, int32_t, 5, 6, 7, 8), indexes));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[0] is 3, but the destination has 3 items");
    OK(sw_array_clear_error(field));
    OK(sw_fill_indexed(queue, field, indexes, &(int32_t){9}));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "sw_fill_indexed: indexes[0] is 3");
    OK(sw_array_destroy(field));
    ck_assert_mem_eq(memory, ((const int32_t[8]){[3] = 9}), 8 * sizeof *memory);
}

TEST(pairs_name_the_array_at_fault)
{
    sw_array *sources[] = {ARRAY(SW_U8, uint8_t, 1, 2, 3), ARRAY(SW_U8, uint8_t, 4)};
    sw_array *out = new_array(SW_U8, 1, 2);
    OK(sw_gather_multi(queue, out, sources, 2, array_of(SW_I32, 2, 2, (const int32_t[]){0, 2, 1, 2})));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "pairs[1] has index 2, but source 1 has 1 items");
    OK(sw_gather_multi(queue, out, sources, 2, array_of(SW_I32, 2, 1, (const int32_t[]){2, 0})));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "pairs[0] names array 2, but there are 2 arrays");
}

TEST(work_that_reads_a_failed_result_is_skipped)
{
    sw_queue *downstream = NULL;
    OK(sw_queue_create(runner, NULL, &downstream));
    sw_array *field = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *bad = new_array(SW_I32, 1, 2);
    sw_array *later = ARRAY(SW_I32, int32_t, 8, 9);
    OK(sw_gather(SW_NAMED(queue, "origin"), bad, field, ARRAY(SW_I32, int32_t, 5)));
    OK(sw_copy_range(downstream, later, 0, bad));
    FAILS(sw_queue_wait(downstream), SW_ERROR_INDEX,
          "sw_copy_range: skipped, because the source holds a failed result: sw_gather \"origin\"");
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[0] is 5");
    void *data = NULL;
    for (int again = 0; again < 2; again++)
        FAILS(sw_array_acquire(later, SW_READ, &data, NULL), SW_ERROR_INDEX, "\"origin\"");
    HOLDS_VALUES(field, int32_t, 1, 2);

    OK(sw_array_clear_error(later));
    HOLDS_VALUES(later, int32_t, 8, 9);
    OK(sw_array_reserve(bad, 100));
    FAILS(sw_array_length(bad, &(size_t){0}), SW_ERROR_INDEX, "\"origin\"");
    OK(sw_copy(queue, bad, field));
    HOLDS_VALUES(bad, int32_t, 1, 2);
}

TEST(clearing_a_failed_overwrite_gives_zeros)
{
    sw_array *out = ARRAY(SW_I32, int32_t, 7, 7, 7);
    OK(sw_gather(queue, out, ARRAY(SW_I32, int32_t, 1), ARRAY(SW_I32, int32_t, 0, 1)));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[1]");
    OK(sw_array_clear_error(out));
    HOLDS_VALUES(out, int32_t, 0, 0);
}

TEST(lengths_unknown_at_submission_are_checked_when_they_run)
{
    sw_queue *second = NULL;
    OK(sw_queue_create(runner, NULL, &second));
    sw_array *source = held_open(4);
    sw_array *small = new_array(SW_I32, 1, 2);
    OK(sw_copy(queue, small, source));
    OK(sw_scatter(second, ARRAY(SW_I32, int32_t, 0), source, ARRAY(SW_I32, int32_t, 0, 0)));
    OK(sw_array_release_length(source, 3));
    FAILS(sw_queue_wait(queue), SW_ERROR_CAPACITY, "the result has 3 items, but its capacity is 2");
    FAILS(sw_queue_wait(second), SW_ERROR_LENGTH, "the source has length 3, but indexes has length 2");
    size_t needed = 0;
    OK(sw_array_needed_capacity(small, &needed));
    ck_assert_uint_eq(needed, 3);
}

TEST(an_append_that_does_not_fit_loses_nothing)
{
    sw_array *list = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *more = ARRAY(SW_I32, int32_t, 3, 4, 5);
    OK(sw_append(queue, list, more));
    OK(sw_append(queue, list, more));
    FAILS(sw_queue_wait(queue), SW_ERROR_CAPACITY, "the result has 5 items");
    size_t needed = 0;
    OK(sw_array_needed_capacity(list, &needed));
    ck_assert_uint_eq(needed, 8);
    OK(sw_array_clear_error(list));
    OK(sw_array_reserve(list, needed));
    OK(sw_append(queue, list, more));
    OK(sw_append(queue, list, more));
    HOLDS_VALUES(list, int32_t, 1, 2, 3, 4, 5, 3, 4, 5);
}

TEST(the_earliest_failure_wins_even_if_it_runs_last)
{
    sw_array *late = held_open(1);
    sw_array *other = ARRAY(SW_I32, int32_t, 0);
    sw_array *outside = ARRAY(SW_I32, int32_t, 1);
    OK(sw_fill_indexed(SW_NAMED(queue, "earlier"), late, outside, &(int32_t){0}));
    OK(sw_fill_indexed(SW_NAMED(queue, "later"), other, outside, &(int32_t){0}));
    FAILS(sw_array_length(other, &(size_t){0}), SW_ERROR_INDEX, "\"later\"");
    OK(sw_array_release(late));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "\"earlier\"");
}

TEST(an_unreported_failure_comes_back_from_destroy)
{
    sw_array *outside = ARRAY(SW_I32, int32_t, 1);
    sw_queue *brief = NULL;
    OK(sw_queue_create(runner, NULL, &brief));
    OK(sw_fill_indexed(brief, new_array(SW_U8, 1, 1), outside, "x"));
    FAILS(sw_queue_destroy(brief), SW_ERROR_INDEX, "indexes[0] is 1");

    sw_array *wrapped = NULL;
    OK(sw_array_wrap(runner, test_alloc(1), SW_U8, 1, 1, &wrapped));
    OK(sw_fill_indexed(SW_NAMED(queue, "wrapped"), wrapped, outside, "x"));
    FAILS(sw_array_destroy(wrapped), SW_ERROR_INDEX, "\"wrapped\"");
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "\"wrapped\"");

    OK(sw_fill_indexed(SW_NAMED(queue, "forgotten"), new_array(SW_U8, 1, 1), outside, "x"));
    sw_runner *ending = runner;
    runner = NULL;
    queue = NULL;
    FAILS(sw_runner_destroy(ending), SW_ERROR_INDEX, "\"forgotten\"");
}

TEST(a_synchronous_queue_returns_the_failure_from_the_call)
{
    sw_queue *stepwise = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.synchronous = true, .name = "100%s <b>"}, &stepwise));
    FAILS(sw_fill_indexed(stepwise, new_array(SW_U8, 1, 1), ARRAY(SW_I32, int32_t, 1), "x"), SW_ERROR_INDEX,
          "sw_fill_indexed \"100%s <b>\": indexes[0] is 1");
    OK(sw_queue_wait(stepwise));
}

static void fail_a_fill(const char *name, sw_array *array)
{
    OK(sw_fill_indexed(SW_NAMED(queue, name), array, ARRAY(SW_I32, int32_t, 9), &(int32_t){0}));
}

/* The first is handled by an acquire, by clearing it, or within a recorded group. */
TEST_WITH(a_handled_failure_does_not_hide_the_next, 0, 3)
{
    sw_array *handled = ARRAY(SW_I32, int32_t, 1);
    sw_array *next = ARRAY(SW_I32, int32_t, 1);
    sw_graph *graph = NULL;
    if (_i == 2)
        OK(sw_graph_begin(queue, &graph));
    fail_a_fill("handled", handled);
    OK(sw_copy(queue, new_array(SW_I32, 1, 1), handled));
    fail_a_fill("next", next);
    if (graph) {
        OK(sw_graph_end(graph));
        OK(sw_graph_launch(queue, graph));
    }
    if (_i == 1)
        OK(sw_array_clear_error(handled));
    else
        FAILS(sw_array_acquire(handled, SW_READ, &(void *){NULL}, NULL), SW_ERROR_INDEX, "\"handled\"");
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "\"next\"");
    OK(sw_queue_wait(queue));
}

TEST(a_failure_is_remembered_among_many_handled_ones)
{
    sw_array *array = ARRAY(SW_I32, int32_t, 1);
    for (int step = 0; step < 100; step++) {
        fail_a_fill(step == 30 ? "overwritten" : "handled", array);
        if (step != 30)
            FAILS(sw_array_length(array, &(size_t){0}), SW_ERROR_INDEX, "\"handled\"");
        OK(sw_fill(queue, array, &(int32_t){1}));
    }
    sw_runner *ending = runner;
    runner = NULL;
    queue = NULL;
    FAILS(sw_runner_destroy(ending), SW_ERROR_INDEX, "\"overwritten\"");
}

TEST(work_on_an_array_known_to_have_failed_is_a_new_failure)
{
    sw_array *known = ARRAY(SW_I32, int32_t, 1);
    fail_a_fill("known", known);
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "\"known\"");
    OK(sw_copy(queue, new_array(SW_I32, 1, 1), known));
    fail_a_fill("next", ARRAY(SW_I32, int32_t, 1));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "sw_copy: skipped");
}
