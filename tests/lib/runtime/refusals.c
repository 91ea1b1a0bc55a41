/* Bad input that shows at submission. It is refused there, and nothing changes. */
#include "tests/support/harness.h"

TEST(types_and_widths_must_match)
{
    sw_array *ints = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *floats = ARRAY(SW_F32, float, 3, 4);
    sw_array *wide = array_of(SW_I32, 2, 2, (const int32_t[]){0, 0, 0, 1});
    FAILS(sw_copy(queue, ints, floats), SW_ERROR_TYPE,
          "sw_copy: the destination has scalar type i32, but the source has f32");
    FAILS(sw_copy(queue, ints, wide), SW_ERROR_TYPE,
          "the destination has width 1, but the source has width 2");
    FAILS(sw_append(queue, ints, floats), SW_ERROR_TYPE, "scalar type");
    FAILS(sw_gather(queue, ints, ints, floats), SW_ERROR_TYPE, "indexes has scalar type f32");
    FAILS(sw_gather(queue, ints, ints, ARRAY(SW_I16, int16_t, 0)), SW_ERROR_TYPE, "32- or 64-bit integers");
    FAILS(sw_scatter(queue, ints, ints, wide), SW_ERROR_TYPE, "indexes has width 2, but must have width 1");
    FAILS(sw_gather_multi(queue, floats, &floats, 1, ints), SW_ERROR_TYPE, "pairs has width 1");
    FAILS(sw_gather_multi(queue, ints, (sw_array *[]){ints, floats}, 2, wide), SW_ERROR_TYPE, "source 1");
    HOLDS_VALUES(ints, int32_t, 1, 2);
    HOLDS_VALUES(floats, float, 3, 4);
}

TEST(known_lengths_are_checked_at_once)
{
    sw_array *two = ARRAY(SW_I32, int32_t, 1, 0);
    sw_array *three = ARRAY(SW_I32, int32_t, 7, 8, 9);
    FAILS(sw_copy(queue, two, three), SW_ERROR_CAPACITY,
          "the destination is too small: the result has 3 items, but its capacity is 2");
    FAILS(sw_scatter(queue, three, three, two), SW_ERROR_LENGTH,
          "the source has length 3, but indexes has length 2");
    FAILS(sw_copy_range(queue, three, 2, two), SW_ERROR_LENGTH, "2 items from item 2 on");
    FAILS(sw_fill_range(queue, three, SIZE_MAX, 2, &(int32_t){0}), SW_ERROR_LENGTH, "has length 3");
    FAILS(sw_fill_range(queue, three, 2, SIZE_MAX, &(int32_t){0}), SW_ERROR_ARGUMENT, "below 2^40");
    FAILS(sw_set_length(queue, three, 4), SW_ERROR_CAPACITY, "capacity is 3");
    HOLDS_VALUES(two, int32_t, 1, 0);
    HOLDS_VALUES(three, int32_t, 7, 8, 9);
}

TEST(a_source_must_have_been_written)
{
    sw_array *blank = new_array(SW_I32, 1, 2);
    sw_array *items = ARRAY(SW_I32, int32_t, 1, 0);
    void *data = NULL;
    FAILS(sw_copy(queue, items, blank), SW_ERROR_UNWRITTEN, "the source has never been written");
    FAILS(sw_gather(queue, items, items, blank), SW_ERROR_UNWRITTEN, "indexes has never been written");
    FAILS(sw_array_acquire(blank, SW_READ, &data, NULL), SW_ERROR_UNWRITTEN, "never been written");
    OK(sw_copy(queue, blank, items));
    HOLDS_VALUES(blank, int32_t, 1, 0);
}

TEST(a_destination_may_be_listed_once)
{
    sw_array *items = ARRAY(SW_I32, int32_t, 1, 2);
    FAILS(sw_fill_multi(queue, (sw_array *[]){items, new_array(SW_I32, 1, 1), items}, 3, &(int32_t){0}),
          SW_ERROR_ARGUMENT, "destination 0 and destination 2 are the same array");
    HOLDS_VALUES(items, int32_t, 1, 2);
}

TEST_WITH(null_arguments_are_named, TEST_ONCE, 1)
{
    sw_array *items = ARRAY(SW_I32, int32_t, 0);
    sw_array *made = items;
    sw_graph *graph = NULL;
    void *data = NULL;
    size_t size = 0;
#define REFUSES(call, what) FAILS(call, SW_ERROR_ARGUMENT, what " is NULL")
    REFUSES(sw_runner_create(NULL, NULL), "runner");
    REFUSES(sw_runner_get_info(NULL, &(sw_runner_info){0}), "runner");
    REFUSES(sw_runner_get_info(runner, NULL), "info");
    REFUSES(sw_runner_team_size(runner, 0, NULL), "size");
    REFUSES(sw_policy_parse(NULL, &(sw_policy){0}), "name");
    REFUSES(sw_queue_create(runner, NULL, NULL), "queue");
    REFUSES(sw_queue_create(NULL, NULL, &(sw_queue *){0}), "runner");
    REFUSES(sw_queue_wait(NULL), "queue");
    REFUSES(sw_array_create(NULL, SW_I32, 1, 1, &made), "runner");
    REFUSES(sw_array_create(runner, SW_I32, 1, 1, NULL), "array");
    REFUSES(sw_array_wrap(runner, NULL, SW_I32, 1, 1, &made), "data");
    REFUSES(sw_array_get_info(items, NULL), "info");
    REFUSES(sw_array_length(NULL, &size), "array");
    REFUSES(sw_array_length(items, NULL), "length");
    REFUSES(sw_array_capacity(items, NULL), "capacity");
    REFUSES(sw_array_needed_capacity(items, NULL), "capacity");
    REFUSES(sw_array_reserve(NULL, 1), "array");
    REFUSES(sw_array_acquire(NULL, SW_READ, &data, NULL), "array");
    REFUSES(sw_array_try_acquire(items, SW_READ, NULL, NULL), "data");
    REFUSES(sw_array_release(NULL), "array");
    REFUSES(sw_array_release_length(NULL, 0), "array");
    REFUSES(sw_array_clear_error(NULL), "array");
    REFUSES(sw_array_set_index_base(NULL, 1), "array");
    REFUSES(sw_event_create(NULL), "event");
    REFUSES(sw_event_record(queue, NULL), "event");
    REFUSES(sw_queue_wait_event(queue, NULL), "event");
    REFUSES(sw_event_wait(NULL), "event");
    REFUSES(sw_graph_begin(NULL, &graph), "queue");
    REFUSES(sw_graph_end(NULL), "graph");
    REFUSES(sw_graph_launch(queue, NULL), "graph");
    REFUSES(sw_copy(NULL, items, items), "queue");
    REFUSES(sw_copy(SW_NAMED(NULL, "lost"), items, items), "queue");
    REFUSES(sw_copy(queue, NULL, items), "the destination");
    REFUSES(sw_scatter(queue, items, NULL, items), "the source");
    REFUSES(sw_gather(queue, items, items, NULL), "indexes");
    REFUSES(sw_fill(queue, items, NULL), "item");
    REFUSES(sw_fill(queue, NULL, &size), "the destination");
    REFUSES(sw_fill_multi(queue, NULL, 2, &size), "arrays");
    REFUSES(sw_fill_multi(queue, (sw_array *[]){items, NULL}, 2, &size), "destination 1");
#undef REFUSES
    ck_assert_ptr_null(made);
    OK(sw_array_destroy(NULL));
    OK(sw_queue_destroy(NULL));
    OK(sw_event_destroy(NULL));
    OK(sw_graph_destroy(NULL));
    OK(sw_runner_destroy(NULL));
}

TEST_WITH(impossible_arrays_are_refused, TEST_ONCE, 1)
{
    sw_array *array = NULL;
    char *memory = test_alloc(64);
    FAILS(sw_array_create(runner, (sw_scalar)99, 1, 1, &array), SW_ERROR_ARGUMENT, "unknown scalar type 99");
    FAILS(sw_array_create(runner, SW_I8, 0, 1, &array), SW_ERROR_ARGUMENT, "width is 0");
    FAILS(sw_array_create(runner, SW_F64, SIZE_MAX / 4, 1, &array), SW_ERROR_ARGUMENT, "width is");
    FAILS(sw_array_create(runner, SW_F64, 1, SIZE_MAX / 4, &array), SW_ERROR_ARGUMENT, "too many");
    FAILS(sw_array_create(runner, SW_F64, 1 << 26, (size_t)1 << 39, &array), SW_ERROR_ARGUMENT, "too many");
    FAILS(sw_array_create(runner, SW_F64, 1024, (size_t)1 << 39, &array), SW_ERROR_MEMORY, "largest memory");
    FAILS(sw_array_reserve(new_array(SW_F64, 1, 1), SIZE_MAX), SW_ERROR_ARGUMENT, "too many");
    FAILS(sw_array_wrap(runner, memory + 1, SW_F64, 1, 1, &array), SW_ERROR_ARGUMENT, "not aligned");
    FAILS(sw_array_set_index_base(new_array(SW_I32, 1, 1), 2), SW_ERROR_ARGUMENT, "base is 2");
}

TEST_WITH(memory_is_wrapped_once, TEST_ONCE, 1)
{
    int32_t *memory = test_alloc(8 * sizeof *memory);
    sw_array *first = NULL;
    sw_array *second = NULL;
    OK(sw_array_wrap(runner, memory, SW_I32, 1, 4, &first));
    FAILS(sw_array_wrap(runner, memory + 3, SW_I32, 1, 4, &second), SW_ERROR_ARGUMENT, "overlaps");
    OK(sw_array_wrap(runner, memory + 4, SW_I32, 1, 4, &second));
    OK(sw_array_destroy(first));
    OK(sw_array_wrap(runner, memory + 1, SW_I32, 1, 3, &first));
}

TEST_WITH(objects_of_another_runner_are_refused, TEST_ONCE, 1)
{
    sw_runner *other = NULL;
    sw_queue *foreign = NULL;
    sw_graph *graph = NULL;
    OK(sw_runner_create(NULL, &other));
    OK(sw_queue_create(other, NULL, &foreign));
    FAILS(sw_fill(foreign, new_array(SW_U8, 1, 1), "x"), SW_ERROR_ARGUMENT,
          "the destination belongs to another runner");
    OK(sw_graph_begin(foreign, &graph));
    OK(sw_graph_end(graph));
    FAILS(sw_graph_launch(queue, graph), SW_ERROR_ARGUMENT, "another runner");
    OK(sw_runner_destroy(other));
}
