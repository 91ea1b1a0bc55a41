#include "tests/support/harness.h"

static sw_event *new_event(void)
{
    sw_event *event = NULL;
    OK(sw_event_create(&event));
    return event;
}

static bool is_complete(sw_event *event)
{
    bool complete = false;
    OK(sw_event_query(event, &complete));
    return complete;
}

/* Keeps the queue busy until the returned array is released. */
static sw_array *stall(sw_queue *on)
{
    sw_array *array = new_array(SW_U8, 1, 1);
    void *data = NULL;
    OK(sw_array_acquire(array, SW_WRITE, &data, NULL));
    OK(sw_fill(on, array, "x"));
    return array;
}

TEST(an_event_completes_after_the_work_before_it)
{
    sw_event *event = new_event();
    ck_assert(is_complete(event));
    sw_array *before = stall(queue);
    OK(sw_event_record(queue, event));
    sw_array *after = stall(queue);
    ck_assert(!is_complete(event));
    FAILS(sw_event_wait(event), SW_ERROR_DEADLOCK, "sw_event_wait");
    OK(sw_array_release(before));
    OK(sw_event_wait(event));
    ck_assert(is_complete(event));
    OK(sw_array_release(after));
    OK(sw_event_destroy(event));
}

TEST(a_waiting_queue_holds_back_unrelated_work)
{
    sw_runner *other = NULL;
    sw_queue *waiting = NULL;
    sw_array *result = NULL;
    OK(sw_runner_create(NULL, &other));
    OK(sw_queue_create(other, NULL, &waiting));
    OK(sw_array_create(other, SW_I32, 1, 1, &result));
    sw_event *event = new_event();
    sw_array *held = stall(queue);
    OK(sw_event_record(queue, event));
    OK(sw_queue_wait_event(waiting, event));
    OK(sw_fill(waiting, result, &(int32_t){3}));
    OK(sw_event_destroy(event));

    // Work that was free to run would have done so by the time that this has.
    sw_queue *unhindered = NULL;
    OK(sw_queue_create(runner, NULL, &unhindered));
    sw_array *scratch = new_array(SW_U8, 1, 1);
    for (int i = 0; i < 50; i++)
        OK(sw_fill(unhindered, scratch, "x"));
    OK(sw_queue_wait(unhindered));
    void *data = NULL;
    FAILS(sw_array_try_acquire(result, SW_READ, &data, NULL), SW_ERROR_BUSY, "pending");
    FAILS(sw_queue_wait(waiting), SW_ERROR_DEADLOCK, "release the array first");

    OK(sw_array_release(held));
    HOLDS_VALUES(result, int32_t, 3);
    OK(sw_runner_destroy(other));
}

TEST(a_waiting_queue_holds_back_a_graph)
{
    sw_queue *waiting = NULL;
    sw_graph *graph = NULL;
    OK(sw_queue_create(runner, NULL, &waiting));
    sw_array *result = new_array(SW_U8, 1, 2);
    OK(sw_graph_begin(waiting, &graph));
    OK(sw_fill(waiting, result, "a"));
    OK(sw_fill_range(waiting, result, 1, 1, "b"));
    OK(sw_graph_end(graph));
    sw_event *event = new_event();
    sw_array *held = stall(queue);
    OK(sw_event_record(queue, event));
    OK(sw_graph_launch(waiting, graph));
    OK(sw_queue_wait_event(waiting, event));
    OK(sw_graph_launch(waiting, graph));
    FAILS(sw_array_length(result, &(size_t){0}), SW_ERROR_DEADLOCK, "release the array first");
    OK(sw_array_release(held));
    HOLDS(result, "ab", 2);
    OK(sw_event_destroy(event));
}

TEST(elapsed_time_follows_the_order_of_completion)
{
    sw_event *start = new_event();
    sw_event *end = new_event();
    double forwards = 0;
    double backwards = 0;
    OK(sw_event_record(queue, start));
    FAILS(sw_event_elapsed(start, end, &forwards), SW_ERROR_STATE, "the end event was never recorded");
    OK(sw_fill(queue, new_array(SW_U8, 1, 1 << 20), "x"));
    OK(sw_event_record(queue, end));
    OK(sw_event_elapsed(start, end, &forwards));
    OK(sw_event_elapsed(end, start, &backwards));
    ck_assert_double_gt(forwards, 0);
    ck_assert_double_eq(backwards, -forwards);
    OK(sw_event_destroy(start));
    OK(sw_event_destroy(end));
}
