/* Views of a part of an array. The random graphs mix them with their wholes and with each other. */
#include "tests/support/memory.h"

#include <starweave/starpu.h>

SW_KERNEL(add, (SW_INOUT(int32_t, x), SW_VALUE(int32_t, more)), { x[i] += more; });

static sw_array *view_of(sw_array *array, size_t first, size_t count)
{
    sw_array *view = NULL;
    OK(sw_array_view(array, first, count, &view));
    return view;
}

static void add_to(sw_queue *on, sw_array *array, int32_t more)
{
    OK(sw_for_each(on, &add, array, SW_ARGS(array, &more)));
}

TEST(keep_a_whole_and_its_views_in_step)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4, 5, 6);
    sw_array *left = view_of(whole, 0, 4);
    sw_array *right = view_of(whole, 3, 3);
    sw_array *inner = view_of(right, 1, 1);
    add_to(queue, left, 10);
    add_to(queue, right, 100);
    add_to(queue, view_of(whole, 6, 0), 7);
    HOLDS_VALUES(inner, int32_t, 105);
    HOLDS_VALUES(left, int32_t, 11, 12, 13, 114);
    OK(sw_array_write(queue, inner, 0, 1, &(int32_t){0}));
    add_to(queue, whole, 1000);
    int32_t item = 0;
    OK(sw_array_read(right, 1, 1, &item));
    ck_assert_int_eq(item, 1000);
    add_to(queue, left, 1);
    OK(sw_fill(queue, whole, &(int32_t){8}));
    add_to(queue, right, 1);
    OK(sw_array_destroy(right));
    HOLDS_VALUES(whole, int32_t, 8, 8, 8, 9, 9, 9);
}

TEST(work_on_one_view_while_another_is_held)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *held = view_of(whole, 0, 2);
    sw_array *other = view_of(whole, 2, 2);
    sw_array *sum = new_array(SW_I32, 1, 1);
    int32_t *items = NULL;
    int32_t total = 0;
    OK(sw_array_acquire(held, SW_READ_WRITE, (void **)&items, NULL));
    add_to(queue, held, 10);
    add_to(queue, other, 100);
    add_to(queue, other, 100);
    HOLDS_VALUES(other, int32_t, 203, 204);
    OK(sw_reduce(queue, sum, whole, SW_SUM));
    FAILS(sw_array_read(sum, 0, 1, &total), SW_ERROR_DEADLOCK, "acquired");
    items[0] = 5;
    OK(sw_array_release(held));
    HOLDS_VALUES(sum, int32_t, 15 + 12 + 203 + 204);
}

static uint64_t launches_of(const char *name)
{
    sw_profile_operation row;
    return sw_profile_find_operation(name, &row) == SW_OK ? row.launches : 0;
}

TEST(copy_only_on_a_change_between_whole_and_views)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *parts[] = {view_of(whole, 0, 2), view_of(whole, 2, 2)};
    OK(sw_profile_start(NULL));
    for (int step = 0; step < 10; step++)
        add_to(queue, parts[step % 2], 1);
    HOLDS_VALUES(whole, int32_t, 6, 7, 8, 9);
    HOLDS_VALUES(parts[1], int32_t, 8, 9);
    HOLDS_VALUES(whole, int32_t, 6, 7, 8, 9);
    OK(sw_queue_wait(queue));
    OK(sw_profile_stop());
    ck_assert_uint_eq(launches_of("whole to view"), 2);
    ck_assert_uint_eq(launches_of("view to whole"), 2);
}

TEST(start_a_whole_that_was_never_written_from_zeros)
{
    sw_array *whole = new_array(SW_I32, 1, 4);
    sw_array *parts[] = {view_of(whole, 0, 2), view_of(whole, 2, 2)};
    FAILS(sw_copy(queue, parts[0], parts[1]), SW_ERROR_UNWRITTEN, "never been written");
    OK(sw_iota(queue, parts[0], &(int32_t){3}, NULL));
    HOLDS_VALUES(whole, int32_t, 3, 4, 0, 0);
    HOLDS_VALUES(parts[1], int32_t, 0, 0);
}

TEST(leave_what_views_wrote_in_wrapped_memory)
{
    int32_t *items = test_alloc(sizeof(int32_t[4]));
    sw_runner *own = NULL;
    sw_queue *on = NULL;
    sw_array *whole = NULL;
    sw_array *view = NULL;
    OK(sw_runner_create(NULL, &own));
    OK(sw_queue_create(own, NULL, &on));
    OK(sw_array_wrap(own, items, SW_I32, 1, 4, &whole));
    FAILS(sw_array_view(whole, 1, 2, &view), SW_ERROR_STATE, "sw_array_set_resident");
    OK(sw_array_set_resident(whole, true));
    add_to(on, view_of(whole, 1, 2), 5);
    FAILS(sw_array_set_resident(whole, false), SW_ERROR_STATE, "has views");
    FAILS(sw_array_destroy(whole), SW_ERROR_STATE, "has views");
    OK(sw_runner_destroy(own));
    ck_assert_mem_eq(items, ((int32_t[]){0, 5, 5, 0}), sizeof(int32_t[4]));
}

TEST(bring_wrapped_memory_home_at_the_wait_after_its_views)
{
    const size_t count = MIB / sizeof(int32_t);
    int32_t *items = test_alloc(MIB);
    sw_array *whole = NULL;
    OK(sw_array_wrap(runner, items, SW_I32, 1, count, &whole));
    for (int32_t round = 1; round <= 20; round++) {
        OK(sw_array_set_resident(whole, true));
        sw_array *view = view_of(whole, 0, count);
        OK(sw_fill(queue, view, &round));
        OK(sw_array_destroy(view));
        OK(sw_array_set_resident(whole, false));
        OK(sw_queue_wait(queue));
        ck_assert_int_eq(items[count - 1], round);
    }
}

TEST(acquire_a_stale_view_at_the_first_try)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *view = view_of(whole, 1, 2);
    void *items = NULL;
    OK(sw_array_try_acquire(view, SW_READ, &items, NULL));
    ck_assert_int_eq(*(int32_t *)items, 2);
    OK(sw_array_release(view));
}

TEST(launch_a_graph_of_views_between_uses_of_the_whole)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *parts[] = {view_of(whole, 0, 2), view_of(whole, 2, 2)};
    sw_graph *graphs[3] = {NULL};
    for (int g = 0; g < 3; g++) {
        OK(sw_graph_begin(queue, &graphs[g]));
        if (g != 1)
            OK(sw_copy(queue, parts[1], parts[0]));
        if (g != 0)
            add_to(queue, whole, 10);
        if (g != 2)
            OK(sw_graph_end(graphs[g]));
    }
    FAILS(sw_graph_end(graphs[2]), SW_ERROR_ARGUMENT, "overlap");
    for (int launch = 0; launch < 6; launch++)
        OK(sw_graph_launch(queue, graphs[launch % 2]));
    HOLDS_VALUES(whole, int32_t, 31, 32, 31, 32);
    add_to(queue, parts[0], 1);
    OK(sw_graph_launch(queue, graphs[0]));
    HOLDS_VALUES(whole, int32_t, 32, 33, 32, 33);
}

TEST(mark_the_whole_of_a_failed_view_and_spare_the_others)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *failed = view_of(whole, 0, 2);
    sw_array *spared = view_of(whole, 2, 2);
    size_t length = 0;
    OK(sw_gather(queue, failed, spared, ARRAY(SW_I32, int32_t, 0, 9)));
    add_to(queue, spared, 10);
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "is 9");
    FAILS(sw_array_length(whole, &length), SW_ERROR_INDEX, "is 9");
    HOLDS_VALUES(spared, int32_t, 13, 14);
    OK(sw_fill(queue, failed, &(int32_t){7}));
    OK(sw_array_clear_error(whole));
    HOLDS_VALUES(whole, int32_t, 7, 7, 13, 14);
    HOLDS_VALUES(spared, int32_t, 13, 14);
}

SW_KERNEL(refuse, (SW_INOUT(int32_t, x)), { assert(x[i] < 0); });
SW_KERNEL(number, (SW_OUT(int32_t, x)), { x[i] = (int32_t)i; });

static void fail_on(sw_array *array)
{
    OK(sw_for_each(queue, &refuse, array, SW_ARGS(array)));
    FAILS(sw_queue_wait(queue), SW_ERROR_TASK, "assertion");
}

static const int clearing_orders[][3] = {{0, 1, 2}, {1, 0, 2}, {1, 2, 0}, {2, 1, 0}, {2, 0, 1}, {0, 2, 1}};

TEST_EACH(lose_no_items_to_a_failed_update, clearing_orders)
{
    for (int failing = 0; failing < 2; failing++) {
        sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
        sw_array *const kin[] = {whole, view_of(whole, 0, 2), view_of(whole, 2, 2)};
        add_to(queue, kin[1], 10);
        fail_on(kin[failing]);
        FAILS(sw_array_read(whole, 0, 1, &(int32_t){0}), SW_ERROR_TASK, "assertion");
        FAILS(sw_array_read(kin[2], 0, 1, &(int32_t){0}), SW_ERROR_TASK, "assertion");
        for (int k = 0; k < 3; k++)
            OK(sw_array_clear_error(kin[clearing_orders[_i][k]]));
        HOLDS_VALUES(whole, int32_t, 11, 12, 3, 4);
        HOLDS_VALUES(kin[1], int32_t, 11, 12);
    }
}

TEST(replace_a_failed_view_in_a_loop_over_it)
{
    sw_array *view = view_of(ARRAY(SW_I32, int32_t, 1, 2, 3, 4), 1, 2);
    fail_on(view);
    OK(sw_for_each(queue, &number, view, SW_ARGS(view)));
    HOLDS_VALUES(view, int32_t, 0, 1);
}

TEST(replace_a_failed_view_by_one_that_covers_it)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *inner = view_of(whole, 1, 1);
    sw_array *outer = view_of(whole, 0, 3);
    fail_on(inner);
    OK(sw_fill(queue, outer, &(int32_t){7}));
    OK(sw_queue_wait(queue));
    HOLDS_VALUES(inner, int32_t, 7);
    HOLDS_VALUES(whole, int32_t, 7, 7, 7, 4);
}

TEST(read_a_view_while_the_whole_waits_for_another)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *held = view_of(whole, 0, 2);
    sw_array *other = view_of(whole, 2, 2);
    sw_array *copy = new_array(SW_I32, 1, 4);
    int32_t *items = NULL;
    OK(sw_array_acquire(held, SW_READ_WRITE, (void **)&items, NULL));
    OK(sw_copy(queue, copy, whole));
    HOLDS_VALUES(other, int32_t, 3, 4);
    items[0] = 7;
    OK(sw_array_release(held));
    HOLDS_VALUES(copy, int32_t, 7, 2, 3, 4);
}

TEST(destroy_a_view_that_waits_and_hold_up_no_other)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *source = ARRAY(SW_I32, int32_t, 8, 9);
    sw_array *view = view_of(whole, 0, 2);
    sw_graph *graph = NULL;
    void *items = NULL;
    OK(sw_graph_begin(queue, &graph));
    OK(sw_copy(queue, view, source));
    OK(sw_graph_end(graph));
    OK(sw_array_acquire(source, SW_READ_WRITE, &items, NULL));
    OK(sw_graph_launch(queue, graph));
    OK(sw_array_destroy(view));
    FAILS(sw_graph_launch(queue, graph), SW_ERROR_STATE, "has been destroyed");
    view = view_of(whole, 2, 2);
    HOLDS_VALUES(view, int32_t, 3, 4);
    OK(sw_array_destroy(view));
    OK(sw_array_clear_shape(whole));
    OK(sw_array_release(source));
    HOLDS_VALUES(whole, int32_t, 8, 9, 3, 4);
}

TEST(copy_destroyed_views_only_to_a_whole_that_is_used)
{
    for (uint64_t is_used = 0; is_used < 2; is_used++) {
        sw_array *whole = new_array(SW_I32, 1, 4);
        OK(sw_profile_start(NULL));
        for (int32_t part = 0; part < 2; part++) {
            sw_array *view = view_of(whole, 2 * (size_t)part, 2);
            OK(sw_fill(queue, view, &part));
            OK(sw_array_destroy(view));
        }
        if (is_used)
            HOLDS_VALUES(whole, int32_t, 0, 0, 1, 1);
        OK(sw_array_destroy(whole));
        OK(sw_queue_wait(queue));
        OK(sw_profile_stop());
        ck_assert_uint_eq(launches_of("view to whole"), 2 * is_used);
    }
}

TEST_WITH(refuse_what_views_cannot_do, TEST_ONCE, 1)
{
    sw_array *whole = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    sw_array *view = NULL;
    sw_range shape;
    starpu_data_handle_t handle = NULL;
    FAILS(sw_array_view(NULL, 0, 0, &view), SW_ERROR_ARGUMENT, "array is NULL");
    FAILS(sw_array_view(whole, 0, 0, NULL), SW_ERROR_ARGUMENT, "view is NULL");
    FAILS(sw_array_view(whole, 3, 2, &view), SW_ERROR_LENGTH, "but the array has length 4");
    FAILS(sw_array_view(whole, SIZE_MAX, 2, &view), SW_ERROR_LENGTH, "but the array has length 4");
    OK(sw_array_get_shape(whole, &shape));
    ck_assert_int_eq(shape.rank, 0);
    view = view_of(whole, 1, 2);
    sw_array *const both[] = {view, whole};
    FAILS(sw_fill_multi(queue, both, 2, &(int32_t){0}), SW_ERROR_ARGUMENT, "overlap");
    FAILS(sw_copy(queue, whole, view), SW_ERROR_LENGTH, "shape");
    FAILS(sw_filter(queue, view, view, sw_flagged(view)), SW_ERROR_LENGTH, "shape");
    FAILS(sw_array_clear_shape(view), SW_ERROR_STATE, "keeps its length");
    FAILS(sw_array_clear_shape(whole), SW_ERROR_STATE, "keeps its length");
    FAILS(sw_starpu_expose(view, &handle), SW_ERROR_STATE, "view");
    OK(sw_array_destroy(view));
    OK(sw_array_clear_shape(whole));
    OK(sw_starpu_expose(whole, &handle));
    FAILS(sw_array_view(whole, 0, 1, &view), SW_ERROR_STATE, "StarPU");
}
