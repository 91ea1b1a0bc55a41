/* Many threads, many operations and many starts. Each has a quick form and a long one. */
#include "tests/support/harness.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS = 16
};

typedef struct submitter {
    pthread_t thread;
    int32_t number;
    int32_t rounds;
    sw_queue *shared_queue;
    sw_array *log;
    sw_array *totals;
    sw_status status;
} submitter;

/* Appends (thread, round) to the shared log: directly, through a graph, or on a queue of its own. */
static sw_status submit_round(const submitter *self, int32_t round)
{
    sw_queue *own = NULL;
    sw_array *entry = NULL;
    sw_graph *graph = NULL;
    SW_TRY(sw_queue_create(runner, &(sw_queue_options){.policy = SW_POLICY_AUTO}, &own));
    SW_TRY(sw_array_create(runner, SW_I32, 2, 1, &entry));
    sw_queue *on = round % 3 == 0 ? self->shared_queue : own;
    if (round % 3 == 1)
        SW_TRY(sw_graph_begin(own, &graph));
    SW_TRY(sw_fill(on, entry, (const int32_t[]){self->number, round}));
    SW_TRY(sw_append(on, self->log, entry));
    SW_TRY(sw_fill_range(on, self->totals, (size_t)self->number, 1, &round));
    if (graph) {
        SW_TRY(sw_graph_end(graph));
        SW_TRY(sw_graph_launch(self->shared_queue, graph));
    }
    SW_TRY(sw_graph_destroy(graph));
    SW_TRY(sw_array_destroy(entry));
    return sw_queue_destroy(own);
}

static sw_status expect_own_total(const submitter *self, int32_t round)
{
    void *data = NULL;
    SW_TRY(sw_array_acquire(self->totals, SW_READ, &data, NULL));
    const bool current = ((const int32_t *)data)[self->number] == round;
    SW_TRY(sw_array_release(self->totals));
    return current ? SW_OK : SW_ERROR_STATE;
}

static void *submit(void *argument)
{
    submitter *self = argument;
    for (int32_t round = 0; round < self->rounds && self->status == SW_OK; round++) {
        self->status = submit_round(self, round);
        if (self->status == SW_OK && round % 8 == 7)
            self->status = expect_own_total(self, round);
    }
    return NULL;
}

static void submit_from_threads(int32_t rounds)
{
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    sw_array *log = new_array(SW_I32, 2, 0);
    sw_array *totals = new_array(SW_I32, 1, THREADS);
    OK(sw_array_reserve(log, (size_t)THREADS * rounds));
    submitter threads[THREADS];
    for (int32_t t = 0; t < THREADS; t++) {
        threads[t] = (submitter){.number = t,
                                 .rounds = rounds,
                                 .shared_queue = queues[t % queue_count],
                                 .log = log,
                                 .totals = totals};
        ck_assert_int_eq(pthread_create(&threads[t].thread, NULL, submit, &threads[t]), 0);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t].thread, NULL);
    for (int t = 0; t < THREADS; t++)
        OK(threads[t].status);

    void *data = NULL;
    size_t length = 0;
    int32_t next[THREADS] = {0};
    size_t in_order = 0;
    OK(sw_array_acquire(log, SW_READ, &data, &length));
    for (const int32_t *entry = data; entry < (const int32_t *)data + 2 * length; entry += 2)
        in_order += entry[1] == next[entry[0]]++;
    OK(sw_array_release(log));
    ck_assert_uint_eq(in_order, (size_t)THREADS * rounds);
}

TEST(sixteen_threads_share_arrays)
{
    submit_from_threads(24);
}

TEST_WITH(sixteen_threads_share_arrays_for_long, TEST_LONG, 1)
{
    submit_from_threads(1000);
}

enum {
    RING = 1009,
    TURNS = 50
};

typedef struct turner {
    pthread_t thread;
    sw_array *ring;
    sw_array *next;
    sw_status status;
} turner;

static void *turn_ring(void *argument)
{
    turner *self = argument;
    for (int turn = 0; turn < TURNS && self->status == SW_OK; turn++)
        self->status = sw_gather(queue, self->ring, self->ring, self->next);
    return NULL;
}

TEST(threads_lose_no_update_to_an_aliased_array)
{
    int32_t items[RING];
    for (int32_t i = 0; i < RING; i++)
        items[i] = (i + 1) % RING;
    sw_array *ring = array_of(SW_I32, 1, RING, items);
    sw_array *next = array_of(SW_I32, 1, RING, items);
    turner threads[THREADS];
    for (int t = 0; t < THREADS; t++) {
        threads[t] = (turner){.ring = ring, .next = next};
        ck_assert_int_eq(pthread_create(&threads[t].thread, NULL, turn_ring, &threads[t]), 0);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t].thread, NULL);
    for (int t = 0; t < THREADS; t++)
        OK(threads[t].status);
    for (int32_t i = 0; i < RING; i++)
        items[i] = (i + 1 + THREADS * TURNS) % RING;
    HOLDS(ring, items, RING);
}

/* Submission is throttled, so the heap holds a bounded number of tasks, and nothing once they have run. */
static void submit_without_waiting(int32_t count)
{
    enum {
        BOUND = 96 << 20,
        RESIDUE = 1 << 20
    };
    sw_array *items = new_array(SW_I32, 1, 1);
    const size_t before = mallinfo2().uordblks;
    size_t peak = 0;
    for (int32_t i = 1; i <= count; i++) {
        OK(sw_fill(queue, items, &i));
        const size_t used = i % 8192 == 0 ? mallinfo2().uordblks : 0;
        peak = used > peak ? used : peak;
    }
    HOLDS_VALUES(items, int32_t, count);
    OK(sw_queue_wait(queue));
    if (before == 0)
        SKIP("this allocator gives no figures");
    ck_assert_uint_lt(peak, before + BOUND);
    ck_assert_uint_lt(mallinfo2().uordblks, before + RESIDUE);
}

TEST_WITH(memory_stays_flat, TEST_ONCE, 1)
{
    submit_without_waiting(100000);
}

TEST_WITH(memory_stays_flat_over_ten_million_operations, TEST_LONG | TEST_ONCE, 1)
{
    submit_without_waiting(10000000);
}

TEST_WITH(submission_behind_an_acquire_is_not_throttled_for_ever, TEST_ONCE, 1)
{
    enum {
        COUNT = 40000
    };
    sw_array *items = new_array(SW_I32, 1, 1);
    void *data = NULL;
    OK(sw_array_acquire(items, SW_WRITE, &data, NULL));
    for (int32_t i = 1; i <= COUNT; i++)
        OK(sw_fill(queue, items, &i));
    OK(sw_array_release(items));
    HOLDS_VALUES(items, int32_t, COUNT);
}

static void start_and_stop(int32_t cycles)
{
    for (int32_t cycle = 0; cycle < cycles; cycle++) {
        test_open_runner();
        sw_array *items = ARRAY(SW_I32, int32_t, 1, 0);
        OK(sw_gather(queue, items, ARRAY(SW_I32, int32_t, cycle, -cycle), items));
        HOLDS_VALUES(items, int32_t, -cycle, cycle);
        test_close_runner();
    }
}

TEST_WITH(the_workers_restart, TEST_FRESH, 1)
{
    start_and_stop(20);
}

TEST_WITH(the_workers_restart_a_thousand_times, TEST_FRESH | TEST_LONG, 1)
{
    start_and_stop(1000);
}

/* The workers go to rest after 2 ms, so some of this work comes just as they do. */
TEST_WITH(work_that_comes_as_the_workers_go_to_rest_is_done, TEST_ONCE, 1)
{
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    sw_array *array = new_array(SW_I32, 1, 1);
    for (int32_t round = 0; round < 300; round++) {
        OK(sw_fill(queues[random_below(queue_count)], array, &round));
        HOLDS(array, &round, 1);
        nanosleep(&(struct timespec){.tv_nsec = 1700000 + (long)random_below(700000)}, NULL);
    }
}
END_TEST

enum {
    READING_ROUNDS = 1500,
    READS_IN_ROUND = 8
};

static atomic_int callbacks_run;
static atomic_int readers_left;

static int count_callback(const sw_task_context *context)
{
    (void)context;
    callbacks_run++;
    return 0;
}

static sw_status read_in_callbacks(sw_array *array)
{
    sw_queue *own = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &own));
    for (int round = 0; round < READING_ROUNDS; round++) {
        for (int read = 0; read < READS_IN_ROUND; read++)
            SW_TRY(sw_submit_callback(own, count_callback, NULL, &(sw_use){.array = array, .access = SW_READ},
                                      1));
        SW_TRY(sw_fill(own, array, &round));
        SW_TRY(sw_queue_wait(own));
    }
    return sw_queue_destroy(own);
}

static void *run_reader(void *array)
{
    (void)read_in_callbacks(array);
    readers_left--;
    return NULL;
}

TEST_WITH(callbacks_and_acquires_let_go_of_one_array_at_the_same_time, TEST_ONCE, 1)
{
    sw_array *array = ARRAY(SW_I32, int32_t, 0);
    pthread_t threads[2];
    callbacks_run = 0;
    readers_left = COUNT_OF(threads);
    for (size_t t = 0; t < COUNT_OF(threads); t++)
        ck_assert_int_eq(pthread_create(&threads[t], NULL, run_reader, array), 0);
    while (readers_left > 0) {
        OK(sw_array_acquire(array, SW_READ, &(void *){NULL}, NULL));
        OK(sw_array_release(array));
    }
    for (size_t t = 0; t < COUNT_OF(threads); t++)
        pthread_join(threads[t], NULL);
    ck_assert_int_eq(callbacks_run, COUNT_OF(threads) * READING_ROUNDS * READS_IN_ROUND);
}
