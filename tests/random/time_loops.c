/* Random time loops on several threads, against a sequential model. A loop's body repeats with new values, so
 * its steps are batched and replayed, and it may wait, read, and fail now and then. */
#include "tests/random/world.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>

enum {
    DEFAULT_LOOPS = 60,
    MOST_THREADS = 3,
    FIELDS = 6,
    MOST_ACTIONS = 14,
    MOST_PASSES = 40,
    LISTED = 4,
    RARE = 16,
    SMALL = 300,
    LARGE = 40000
};

typedef enum verb {
    RESET,
    MIX,
    SUM,
    FILTER,
    GATHER,
    RELIST,
    INSIST,
    TALLY,
    RECORDABLE_VERBS,
    READ = RECORDABLE_VERBS,
    LENGTH,
    WAIT,
    THROUGH_TEMPORARY,
    ACQUIRE,
    EVENT,
    CALLBACK,
    VERBS
} verb;

typedef struct action {
    verb verb;
    size_t to;
    size_t from;
} action;

typedef struct field {
    sw_array *array;
    uint32_t *wrapped; /* or NULL */
    uint32_t *items;
    size_t length; /* means nothing while it is marked */
    bool is_marked;
} field;

typedef struct shared {
    size_t capacity;
    sw_array *table; /* which all threads read */
    const uint32_t *table_items;
    sw_array *total; /* and add to */
} shared;

typedef struct loop {
    const shared *shared;
    sw_queue *queue;
    sw_event *event;
    field fields[FIELDS];
    sw_array *list;
    action body[MOST_ACTIONS];
    size_t action_count;
    size_t passes;
    bool is_recorded;
    bool may_fail;
    uint32_t salts[MOST_PASSES];

    /* The parameters of a pass. */
    uint32_t salt;
    uint32_t new_list[LISTED];

    uint32_t listed[LISTED];
    uint32_t *result;
    uint32_t tallied;
    bool has_failed; /* since the latest wait */
    char complaint[512];
} loop;

SW_KERNEL(salted, (SW_OUT(uint32_t, out), SW_IN(uint32_t, in), SW_VALUE(uint32_t, salt)),
          { out[i] = in[i] * 2654435761U + salt; });
SW_KERNEL(insist, (SW_INOUT(uint32_t, items), SW_VALUE(uint32_t, salt)), {
    assert(salt % 16 != 0);
    items[i] ^= salt;
});
SW_KERNEL(add_salt, (SW_INOUT(uint32_t, total), SW_VALUE(uint32_t, salt)), { total[i] += salt; });

static const uint32_t threshold = 0xE0000000;

/* Check's assertions are for one thread. */
static bool expect(loop *self, bool holds, const char *what)
{
    if (!holds && !*self->complaint)
        snprintf(self->complaint, sizeof self->complaint, "%s (\"%.300s\")", what, sw_last_error());
    return holds;
}
#define EXPECT(holds) expect(self, holds, #holds)

static int add_one(const sw_task_context *context)
{
    for (size_t i = 0; i < context->arrays[0].length; i++)
        ((uint32_t *)context->arrays[0].data)[i]++;
    return 0;
}

static sw_status copy_through_temporary(const loop *self, sw_array *to, sw_array *from)
{
    sw_array *temporary = NULL;
    SW_TRY(sw_array_create(runner, SW_U32, 1, self->shared->capacity, &temporary));
    SW_TRY(sw_copy(self->queue, temporary, from));
    SW_TRY(sw_copy(self->queue, to, temporary));
    return sw_array_destroy(temporary);
}

static sw_status submit(loop *self, const action *next)
{
    sw_queue *on = self->queue;
    sw_array *to = self->fields[next->to].array;
    sw_array *from = self->fields[next->from].array;
    sw_array *total = self->shared->total;
    switch (next->verb) {
    case RESET:
        return sw_for_each(on, &salted, self->shared->table, SW_ARGS(to, self->shared->table, &self->salt));
    case MIX:
        return sw_for_each(on, &salted, from, SW_ARGS(to, from, &self->salt));
    case SUM:
        return sw_reduce(on, to, from, SW_SUM);
    case FILTER:
        return sw_filter(on, to, from, sw_where(from, SW_LT, &threshold));
    case GATHER:
        return sw_gather(on, to, from, self->list);
    case RELIST:
        return sw_array_write(on, self->list, 0, LISTED, self->new_list);
    case INSIST:
        return sw_for_each(on, &insist, to, SW_ARGS(to, &self->salt));
    case TALLY:
        return sw_for_each(on, &add_salt, total, SW_ARGS(total, &self->salt));
    case THROUGH_TEMPORARY:
        return copy_through_temporary(self, to, from);
    case CALLBACK:
        return sw_submit_callback(on, add_one, NULL, &(sw_use){.array = to, .access = SW_READ_WRITE}, 1);
    default:
        return SW_OK;
    }
}

/* Puts what an action makes of `from` in `result`, and returns its length, or SIZE_MAX if it fails. */
static size_t compute(const loop *self, verb what, const field *from)
{
    size_t length = what == SUM;
    self->result[0] = 0;
    for (; what == GATHER && length < LISTED; length++) {
        if (self->listed[length] >= from->length)
            return SIZE_MAX;
        self->result[length] = from->items[self->listed[length]];
    }
    for (size_t i = 0; what != GATHER && i < from->length; i++) {
        const uint32_t item = from->items[i];
        if (what == SUM)
            self->result[0] += item;
        else if (what == RESET || what == MIX)
            self->result[length++] = item * 2654435761U + self->salt;
        else if (what != FILTER || item < threshold)
            self->result[length++] = what == INSIST ? item ^ self->salt : item + (what == CALLBACK);
    }
    return what == INSIST && length > 0 && self->salt % RARE == 0 ? SIZE_MAX : length;
}

static void follow_write(loop *self, const action *next)
{
    field *to = &self->fields[next->to];
    const field table = {.items = (uint32_t *)self->shared->table_items, .length = self->shared->capacity};
    const field *from = next->verb == RESET                              ? &table
                        : next->verb == INSIST || next->verb == CALLBACK ? to
                                                                         : &self->fields[next->from];
    const size_t length = from->is_marked ? SIZE_MAX : compute(self, next->verb, from);
    self->has_failed |= to->is_marked = length == SIZE_MAX;
    if (!to->is_marked)
        memcpy(to->items, self->result, (to->length = length) * sizeof *to->items);
}

static void check_read(loop *self, const field *from, size_t most)
{
    const size_t count = from->is_marked ? 1 : from->length < most ? from->length : most;
    const size_t first = from->is_marked ? 0 : from->length - count;
    const sw_status status = sw_array_read(from->array, first, count, self->result);
    if (EXPECT((status != SW_OK) == from->is_marked) && status == SW_OK)
        EXPECT(memcmp(self->result, from->items + first, count * sizeof *from->items) == 0);
}

/* Wrapped memory now holds the results, and what is written there counts. */
static void check_wrapped(loop *self)
{
    for (field *next = self->fields; next < self->fields + FIELDS; next++)
        if (next->wrapped && !next->is_marked && next->length > 0 &&
            EXPECT(memcmp(next->wrapped, next->items, next->length * sizeof *next->items) == 0))
            next->items[0] = ++next->wrapped[0];
}

static void check_wait(loop *self)
{
    EXPECT((sw_queue_wait(self->queue) != SW_OK) == self->has_failed);
    self->has_failed = false;
    check_wrapped(self);
}

static void check_acquire(loop *self, field *from)
{
    uint32_t *items = NULL;
    size_t length = 0;
    const sw_status status = sw_array_acquire(from->array, SW_READ_WRITE, (void **)&items, &length);
    if (!EXPECT((status != SW_OK) == from->is_marked) || status != SW_OK)
        return;
    if (EXPECT(length == from->length) && length > 0 &&
        EXPECT(memcmp(items, from->items, length * sizeof *items) == 0))
        from->items[0] = --items[0];
    EXPECT(sw_array_release(from->array) == SW_OK);
}

/* Does to the model what has been submitted, or else acts and checks. */
static void follow(loop *self, const action *next)
{
    field *from = &self->fields[next->from];
    size_t length = 0;
    switch (next->verb) {
    case RELIST:
        memcpy(self->listed, self->new_list, sizeof self->listed);
        break;
    case TALLY:
        self->tallied += self->salt;
        break;
    case READ:
        check_read(self, from, next->to == 0 ? SMALL : 1);
        break;
    case LENGTH:
        EXPECT((sw_array_length(from->array, &length) != SW_OK) == from->is_marked);
        EXPECT(from->is_marked || length == from->length);
        break;
    case WAIT:
        check_wait(self);
        break;
    case ACQUIRE:
        check_acquire(self, from);
        break;
    case EVENT:
        EXPECT(sw_event_record(self->queue, self->event) == SW_OK && sw_event_wait(self->event) == SW_OK);
        check_wrapped(self);
        break;
    default:
        follow_write(self, next);
    }
}

/* Records the actions up to the first that cannot be, and returns their number. */
static size_t record(loop *self, sw_graph **graph)
{
    size_t count = 0;
    EXPECT(sw_graph_begin(self->queue, graph) == SW_OK);
    EXPECT(sw_graph_parameter(*graph, &self->salt, sizeof self->salt) == SW_OK);
    EXPECT(sw_graph_parameter(*graph, self->new_list, sizeof self->new_list) == SW_OK);
    for (; count < self->action_count && self->body[count].verb < RECORDABLE_VERBS; count++)
        EXPECT(submit(self, &self->body[count]) == SW_OK);
    EXPECT(sw_graph_end(*graph) == SW_OK);
    return count;
}

static void *run_loop(void *argument)
{
    loop *self = argument;
    sw_graph *graph = NULL;
    const size_t recorded = self->is_recorded ? record(self, &graph) : 0;
    for (size_t pass = 0; pass < self->passes && !*self->complaint; pass++) {
        self->salt = self->salts[pass] | !self->may_fail;
        for (size_t at = 0; at < LISTED; at++)
            self->new_list[at] = self->salt % RARE == 2 * at + 2 ? UINT32_MAX : self->salt >> (8 + at) & 1;
        if (graph)
            EXPECT(sw_graph_launch(self->queue, graph) == SW_OK);
        for (size_t at = 0; at < self->action_count; at++) {
            EXPECT(at < recorded || submit(self, &self->body[at]) == SW_OK);
            follow(self, &self->body[at]);
        }
    }
    for (size_t f = 0; f < FIELDS; f++)
        check_read(self, &self->fields[f], SIZE_MAX);
    check_wait(self);
    return NULL;
}

static field make_field(size_t capacity, bool may_wrap)
{
    field made = {.items = random_bytes(capacity * sizeof(uint32_t)), .length = capacity};
    if (may_wrap && random_below(2)) {
        made.wrapped =
            memcpy(test_alloc(capacity * sizeof(uint32_t)), made.items, capacity * sizeof(uint32_t));
        OK(sw_array_wrap(runner, made.wrapped, SW_U32, 1, capacity, &made.array));
    } else {
        made.array = array_of(SW_U32, 1, capacity, made.items);
    }
    return made;
}

/* Many bodies have few kinds of action, so that some never wait or never leave their batch. */
static void make_body(loop *self)
{
    static const verb ends[] = {TALLY, RECORDABLE_VERBS, LENGTH, THROUGH_TEMPORARY, VERBS};
    const verb end = ends[random_below(COUNT_OF(ends))];
    self->action_count = 1 + random_below(MOST_ACTIONS);
    for (action *next = self->body; next < self->body + self->action_count; next++) {
        *next = (action){(verb)random_below(random_below(3) ? end : FILTER), random_below(FIELDS),
                         random_below(FIELDS)};
        if (next->verb == TALLY && random_below(2))
            next->verb = RESET;
    }
}

static void make_loop(loop *self, const shared *common, const sw_queue_options *options)
{
    *self = (loop){.shared = common,
                   .list = ARRAY(SW_U32, uint32_t, 0, 0, 0, 0),
                   .passes = 1 + random_below(MOST_PASSES),
                   .is_recorded = random_below(3) == 0,
                   .may_fail = random_below(2),
                   .result = test_alloc(common->capacity * sizeof(uint32_t))};
    OK(sw_queue_create(runner, options, &self->queue));
    OK(sw_event_create(&self->event));
    const bool may_wrap = random_below(3) == 0;
    for (size_t f = 0; f < FIELDS; f++)
        self->fields[f] = make_field(common->capacity, may_wrap);
    for (size_t pass = 0; pass < MOST_PASSES; pass++)
        self->salts[pass] = (uint32_t)random_bits();
    make_body(self);
}

static void run_loops(uint64_t seed)
{
    random_seed(seed);
    shared common = {.capacity = LISTED + random_below(random_below(RARE) ? SMALL : LARGE),
                     .total = ARRAY(SW_U32, uint32_t, 0)};
    common.table_items = random_bytes(common.capacity * sizeof(uint32_t));
    common.table = array_of(SW_U32, 1, common.capacity, common.table_items);
    loop *loops = test_alloc(MOST_THREADS * sizeof *loops);
    pthread_t threads[MOST_THREADS];
    const size_t count = random_below(2) ? 1 : 1 + random_below(MOST_THREADS);
    for (size_t t = 0; t < count; t++)
        make_loop(&loops[t], &common,
                  &(sw_queue_options){.policy = t == 2 ? SW_POLICY_THREADS : SW_POLICY_DEFAULT});
    for (size_t t = 1; t < count; t++)
        ck_assert_int_eq(pthread_create(&threads[t], NULL, run_loop, &loops[t]), 0);
    run_loop(loops);
    uint32_t total = 0;
    for (size_t t = 1; t < count; t++)
        pthread_join(threads[t], NULL);
    for (size_t t = 0; t < count; t++) {
        ck_assert_msg(!*loops[t].complaint, "SW_TEST_SEED=%llu, thread %zu: %s", (unsigned long long)seed, t,
                      loops[t].complaint);
        OK(sw_event_destroy(loops[t].event));
        total += loops[t].tallied;
    }
    HOLDS(common.total, &total, 1);
}

TEST(match_the_model_on_several_threads)
{
    world_run_seeds(run_loops, 3000000, DEFAULT_LOOPS);
}
