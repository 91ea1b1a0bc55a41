/* What pending work may hold up: not memory without bound, not unrelated work, and not two threads for ever.
 */
#include "tests/support/memory.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum {
    STEPS = 40,
    ITEMS = MIB / sizeof(int32_t)
};

/* Temporaries that have been written and not yet read, now and at most. */
static atomic_int alive;
static atomic_int most_alive;

static int produce(const sw_task_context *context)
{
    memset(context->arrays[0].data, 1, context->arrays[0].length * sizeof(int32_t));
    const int now = ++alive;
    for (int most = most_alive; now > most && !atomic_compare_exchange_weak(&most_alive, &most, now);)
        continue;
    return 0;
}

static int consume(const sw_task_context *context)
{
    *(int32_t *)context->arrays[0].data += *(const int32_t *)context->arrays[1].data & 1;
    alive--;
    return 0;
}

static void submit_steps(sw_queue *on, sw_array *total)
{
    for (int step = 0; step < STEPS; step++) {
        sw_array *temporary = new_array(SW_I32, 1, ITEMS);
        OK(sw_submit_task(on, &(sw_task_options){.cpu = produce},
                          &(sw_use){.array = temporary, .access = SW_WRITE}, 1));
        const sw_use uses[] = {{.array = total, .access = SW_READ_WRITE},
                               {.array = temporary, .access = SW_READ}};
        OK(sw_submit_task(on, &(sw_task_options){.cpu = consume}, uses, 2));
        OK(sw_array_destroy(temporary));
    }
}

static sw_array *open_with_held_total(void)
{
    open_runner(&(sw_runner_options){.policy = SW_POLICY_THREADS, .host_memory = 8 * MIB});
    alive = most_alive = 0;
    sw_array *total = ARRAY(SW_I32, int32_t, 0);
    OK(sw_array_acquire(total, SW_READ, &(void *){NULL}, NULL));
    return total;
}

TEST_WITH(temporaries_do_not_all_take_their_memory_at_once, TEST_FRESH, 1)
{
    sw_array *total = open_with_held_total();
    submit_steps(queue, total);
    OK(sw_array_release(total));
    HOLDS_VALUES(total, int32_t, STEPS);
    // The limit has room for 8, and a loaded machine may stall for long enough to let a few more go.
    ck_assert_int_le(most_alive, STEPS / 2);
}

TEST_WITH(a_deferred_write_runs_for_one_who_needs_it, TEST_FRESH, 1)
{
    sw_array *total = open_with_held_total();
    submit_steps(queue, total);
    sw_array *result = new_array(SW_I32, 1, ITEMS);
    OK(sw_iota(queue, result, NULL, NULL));
    HOLDS(result, counting(0, ITEMS), ITEMS);
    OK(sw_array_release(total));
    HOLDS_VALUES(total, int32_t, STEPS);
}

static int wait_for_post(const sw_task_context *context)
{
    while (sem_wait(context->user_data) != 0)
        continue;
    *(int32_t *)context->arrays[0].data += 1;
    return 0;
}

static int post(const sw_task_context *context)
{
    return sem_post(context->user_data);
}

TEST(a_callback_that_takes_long_holds_up_only_what_depends_on_it)
{
    static sem_t go;
    sem_init(&go, 0, 0);
    sw_array *saved = ARRAY(SW_I32, int32_t, 1);
    sw_array *after = new_array(SW_I32, 1, 1);
    OK(sw_submit_callback(queue, wait_for_post, &go, &(sw_use){.array = saved, .access = SW_READ_WRITE}, 1));
    OK(sw_copy(queue, after, saved));
    sw_queue **queues = NULL;
    for (size_t count = all_queues(&queues), q = 0; q < count; q++) {
        sw_array *other = new_array(SW_I32, 1, ITEMS);
        OK(sw_iota(queues[q], other, NULL, NULL));
        OK(sw_queue_wait(queues[q]));
        HOLDS(other, counting(0, ITEMS), ITEMS);
    }
    OK(sw_submit_callback(queues[0], post, &go, NULL, 0));
    HOLDS_VALUES(after, int32_t, 2);
}

typedef struct contender {
    sw_array *own;
    sw_array *next;
    sw_queue *queue;
    int way;
    pthread_barrier_t *all_hold;
    sw_status status;
} contender;

static void *contend(void *argument)
{
    contender *self = argument;
    void *data = NULL;
    self->status = sw_array_acquire(self->own, SW_READ_WRITE, &data, NULL);
    pthread_barrier_wait(self->all_hold);
    if (self->way == 0 && (self->status = sw_array_acquire(self->next, SW_READ, &data, NULL)) == SW_OK)
        sw_array_release(self->next);
    if (self->way > 0 && (self->status = sw_fill(self->queue, self->next, &(int32_t){1})) == SW_OK)
        self->status =
            self->way == 1 ? sw_queue_wait(self->queue) : sw_array_length(self->next, &(size_t){0});
    sw_array_release(self->own);
    return NULL;
}

TEST_WITH(one_of_the_threads_that_wait_behind_each_other_is_refused, TEST_ONCE, 30)
{
    const size_t count = 2 + random_below(3);
    contender all[4];
    pthread_t threads[4];
    pthread_barrier_t all_hold;
    pthread_barrier_init(&all_hold, NULL, count);
    for (size_t i = 0; i < count; i++)
        all[i] = (contender){.own = ARRAY(SW_I32, int32_t, 0),
                             .queue = queue_with(SW_POLICY_DEFAULT),
                             .way = (int)random_below(3),
                             .all_hold = &all_hold};
    for (size_t i = 0; i < count; i++) {
        all[i].next = all[(i + 1) % count].own;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, contend, &all[i]), 0);
    }
    size_t refused = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        ck_assert(all[i].status == SW_OK || all[i].status == SW_ERROR_DEADLOCK);
        refused += all[i].status == SW_ERROR_DEADLOCK;
    }
    pthread_barrier_destroy(&all_hold);
    ck_assert_uint_eq(refused, 1);
}

TEST(a_queue_waits_for_all_its_events_whatever_their_order)
{
    sw_queue *sources[] = {queue_with(SW_POLICY_DEFAULT), queue_with(SW_POLICY_DEFAULT)};
    sw_array *held[2];
    sw_event *event = NULL;
    OK(sw_event_create(&event));
    for (size_t i = 0; i < 2; i++) {
        held[i] = new_array(SW_I32, 1, 1);
        OK(sw_array_acquire(held[i], SW_WRITE, &(void *){NULL}, NULL));
        OK(sw_fill(sources[i], held[i], &(int32_t){1}));
        OK(sw_event_record(sources[i], event));
        OK(sw_queue_wait_event(queue, event));
    }
    sw_array *behind = new_array(SW_I32, 1, 1);
    OK(sw_fill(queue, behind, &(int32_t){2}));
    OK(sw_array_release(held[1]));
    OK(sw_event_wait(event));
    FAILS(sw_array_length(behind, &(size_t){0}), SW_ERROR_DEADLOCK, "release the array first");
    FAILS(sw_array_try_acquire(behind, SW_READ, &(void *){NULL}, NULL), SW_ERROR_BUSY, "pending");
    OK(sw_array_release(held[0]));
    HOLDS_VALUES(behind, int32_t, 2);
    OK(sw_event_destroy(event));
}
