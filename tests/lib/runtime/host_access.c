/* Acquires, releases, lengths and capacities, and what may be destroyed when. */
#include "tests/support/harness.h"

#include <pthread.h>

static void *acquired(sw_array *array, sw_access access)
{
    void *data = NULL;
    OK(sw_array_acquire(array, access, &data, NULL));
    return data;
}

TEST(wrapped_memory_holds_the_result_after_acquire_and_destroy)
{
    double *memory = test_alloc(3 * sizeof *memory);
    sw_array *array = NULL;
    OK(sw_array_wrap(runner, memory, SW_F64, 1, 3, &array));
    OK(sw_fill(queue, array, &(double){1}));
    ck_assert_ptr_eq(acquired(array, SW_READ_WRITE), memory);
    ck_assert_double_eq(memory[2], 1);
    memory[0] = 2;
    OK(sw_array_release(array));
    OK(sw_fill_range(queue, array, 1, 1, &(double){3}));
    OK(sw_array_destroy(array));
    ck_assert(memory[0] == 2 && memory[1] == 3 && memory[2] == 1);
}

TEST(values_are_copied_before_the_call_returns)
{
    sw_array *array = new_array(SW_I32, 1, 2);
    int32_t value = 1;
    acquired(array, SW_WRITE);
    OK(sw_fill(queue, array, &value));
    value++;
    OK(sw_array_release(array));
    HOLDS_VALUES(array, int32_t, value - 1, value - 1);
}

TEST(reads_nest_and_hold_back_writers_only)
{
    sw_queue *writing = NULL;
    OK(sw_queue_create(runner, NULL, &writing));
    sw_array *array = ARRAY(SW_I32, int32_t, 1);
    sw_array *copy = new_array(SW_I32, 1, 1);
    const int32_t *items = acquired(array, SW_READ);
    ck_assert_ptr_eq(acquired(array, SW_READ), items);
    OK(sw_copy(queue, copy, array));
    OK(sw_fill(writing, array, &(int32_t){2}));
    OK(sw_queue_wait(queue));
    OK(sw_array_release(array));
    FAILS(sw_queue_wait(writing), SW_ERROR_DEADLOCK, "release the array first");
    ck_assert_int_eq(*items, 1);
    OK(sw_array_release(array));
    HOLDS_VALUES(array, int32_t, 2);
    HOLDS_VALUES(copy, int32_t, 1);
}

TEST(waits_that_an_own_acquire_blocks_are_refused)
{
    sw_array *held = ARRAY(SW_I32, int32_t, 1);
    sw_array *middle = new_array(SW_I32, 1, 1);
    sw_array *last = NULL;
    void *data = NULL;
    OK(sw_array_wrap(runner, test_alloc(sizeof(int32_t)), SW_I32, 1, 1, &last));
    *(int32_t *)acquired(held, SW_WRITE) = 5;
    OK(sw_copy(queue, middle, held));
    OK(sw_copy(queue, last, middle));
    FAILS(sw_queue_wait(queue), SW_ERROR_DEADLOCK, "sw_queue_wait");
    FAILS(sw_queue_destroy(queue), SW_ERROR_DEADLOCK, "sw_queue_destroy");
    FAILS(sw_array_length(last, &(size_t){0}), SW_ERROR_DEADLOCK, "sw_array_length");
    FAILS(sw_array_acquire(last, SW_READ, &data, NULL), SW_ERROR_DEADLOCK, "sw_array_acquire");
    FAILS(sw_array_acquire(held, SW_READ, &data, NULL), SW_ERROR_DEADLOCK, "sw_array_acquire");
    FAILS(sw_array_try_acquire(last, SW_READ, &data, NULL), SW_ERROR_BUSY, "pending");
    FAILS(sw_array_destroy(last), SW_ERROR_DEADLOCK, "sw_array_destroy");
    FAILS(sw_array_destroy(held), SW_ERROR_STATE, "still acquired");
    FAILS(sw_array_reserve(held, 2), SW_ERROR_STATE, "acquired");
    FAILS(sw_runner_destroy(runner), SW_ERROR_STATE, "still acquired");
    OK(sw_array_release(held));
    OK(sw_queue_wait(queue));
    OK(sw_array_try_acquire(last, SW_READ, &data, NULL));
    ck_assert_int_eq(*(const int32_t *)data, 5);
    OK(sw_array_release(last));
}

TEST(releases_must_match_their_acquires)
{
    sw_array *array = ARRAY(SW_I32, int32_t, 1, 2);
    void *data = NULL;
    FAILS(sw_array_release(array), SW_ERROR_STATE, "not acquired");
    FAILS(sw_array_acquire(array, (sw_access)0, &data, NULL), SW_ERROR_ARGUMENT, "unknown access mode");
    acquired(array, SW_READ);
    FAILS(sw_array_release_length(array, 1), SW_ERROR_STATE, "for reading only");
    OK(sw_array_release(array));
    acquired(array, SW_READ_WRITE);
    FAILS(sw_array_release_length(array, 3), SW_ERROR_CAPACITY, "the length is 3, but the capacity is 2");
    OK(sw_array_release_length(array, 1));
    FAILS(sw_array_release(array), SW_ERROR_STATE, "not acquired");
    HOLDS_VALUES(array, int32_t, 1);
}

static void *wait_on_queue(void *status)
{
    *(sw_status *)status = sw_queue_wait(queue);
    return NULL;
}

TEST(another_thread_may_wait_for_the_release)
{
    sw_array *array = new_array(SW_I32, 1, 1);
    acquired(array, SW_WRITE);
    OK(sw_fill(queue, array, &(int32_t){4}));
    sw_status status = SW_ERROR_STATE;
    pthread_t waiter;
    ck_assert_int_eq(pthread_create(&waiter, NULL, wait_on_queue, &status), 0);
    OK(sw_array_release(array));
    pthread_join(waiter, NULL);
    OK(status);
    HOLDS_VALUES(array, int32_t, 4);
}

TEST(a_length_that_grows_unwritten_gives_zeros)
{
    sw_array *array = ARRAY(SW_I32, int32_t, 1, 2, 3, 4);
    OK(sw_set_length(queue, array, 1));
    OK(sw_set_length(queue, array, 3));
    HOLDS_VALUES(array, int32_t, 1, 0, 0);
    acquired(array, SW_READ_WRITE);
    OK(sw_array_release_length(array, 4));
    HOLDS_VALUES(array, int32_t, 1, 0, 0, 0);

    sw_array *blank = new_array(SW_I32, 1, 3);
    OK(sw_fill_indexed(queue, blank, ARRAY(SW_I32, int32_t, 1), &(int32_t){9}));
    HOLDS_VALUES(blank, int32_t, 0, 9, 0);
}

TEST(reserve_keeps_contents_and_order)
{
    sw_array *array = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *before = new_array(SW_I32, 1, 2);
    size_t capacity = 0;
    OK(sw_copy(queue, before, array));
    OK(sw_array_reserve(array, 4));
    OK(sw_array_reserve(array, 1));
    OK(sw_append(queue, array, before));
    OK(sw_array_capacity(array, &capacity));
    ck_assert_uint_eq(capacity, 4);
    HOLDS_VALUES(array, int32_t, 1, 2, 1, 2);

    sw_array *wrapped = NULL;
    OK(sw_array_wrap(runner, test_alloc(1), SW_U8, 1, 1, &wrapped));
    FAILS(sw_array_reserve(wrapped, 2), SW_ERROR_CAPACITY, "wrapped memory cannot grow");
}

TEST(work_outlives_its_destroyed_arrays_and_queue)
{
    sw_queue *brief = NULL;
    OK(sw_queue_create(runner, NULL, &brief));
    sw_array *gate = new_array(SW_I32, 1, 1);
    sw_array *middle = new_array(SW_I32, 1, 1);
    sw_array *result = new_array(SW_I32, 1, 1);
    *(int32_t *)acquired(gate, SW_WRITE) = 6;
    OK(sw_copy(brief, middle, gate));
    OK(sw_copy(brief, result, middle));
    OK(sw_array_destroy(middle));
    OK(sw_array_release(gate));
    OK(sw_array_destroy(gate));
    OK(sw_queue_destroy(brief));
    HOLDS_VALUES(result, int32_t, 6);
}

TEST(destroying_the_runner_finishes_its_work)
{
    int32_t *memory = test_alloc(sizeof *memory);
    sw_array *array = NULL;
    OK(sw_array_wrap(runner, memory, SW_I32, 1, 1, &array));
    for (int32_t i = 1; i <= 100; i++)
        OK(sw_fill(queue, array, &i));
    OK(sw_runner_destroy(runner));
    runner = NULL;
    queue = NULL;
    ck_assert_int_eq(*memory, 100);
}

TEST(a_synchronous_queue_accepts_work_that_it_cannot_wait_for)
{
    sw_queue *stepwise = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.synchronous = true}, &stepwise));
    sw_array *array = new_array(SW_U8, 1, 1);
    acquired(array, SW_WRITE);
    const sw_status status = sw_fill(stepwise, array, "x");
    OK(sw_array_release(array));
    OK(status);
    HOLDS(array, "x", 1);
}
