/* The random graphs again, recorded and replayed.
 *
 * The first and last launches have the data that the moves were made for, and must match the model. Those in
 * between have other data and lengths, on which operations may well fail. They must match a twin world, made
 * from the same seed, whose moves run one by one on a single thread: in bytes, lengths and errors. */
#include "tests/random/world.h"

#include <math.h>
#include <stdio.h>

enum {
    DEFAULT_GRAPHS = 24,
    MOST_MOVES = 24,
    CHANGED_LAUNCHES = 3,
    /* Enough for a GPU to replay them. */
    MOST_LAUNCHES = 10,
    TEXT_SIZE = 1024
};

typedef struct twin {
    sw_queue *queue;
    sw_graph *graphs[MOST_MOVES];
    size_t graph_count;
    sw_array **arrays;
} twin;

typedef struct result {
    sw_status status;
    char text[TEXT_SIZE];
} result;

static result result_of(sw_status status)
{
    result made = {.status = status};
    snprintf(made.text, sizeof made.text, "%s", status ? sw_last_error() : "");
    return made;
}

static twin record(uint64_t seed, sw_queue *on, bool whole)
{
    twin made = {.queue = on};
    random_seed(seed);
    world_reset();
    for (size_t moves = 1 + random_below(MOST_MOVES); moves > 0; moves--) {
        if (!whole || made.graph_count == 0)
            OK(sw_graph_begin(on, &made.graphs[made.graph_count++]));
        world_make_move(on);
        if (!whole || moves == 1)
            OK(sw_graph_end(made.graphs[made.graph_count - 1]));
    }
    model *models = NULL;
    const size_t count = world_arrays(&models);
    made.arrays = test_alloc(count * sizeof(sw_array *));
    for (size_t i = 0; i < count; i++)
        made.arrays[i] = models[i].array;
    return made;
}

static result launch(const twin *world, size_t times)
{
    for (; times > 0; times--)
        for (size_t i = 0; i < world->graph_count; i++)
            OK(sw_graph_launch(world->queue, world->graphs[i]));
    return result_of(sw_queue_wait(world->queue));
}

static void upload(sw_array *array, const model *contents)
{
    void *data = NULL;
    OK(sw_array_acquire(array, SW_WRITE, &data, NULL));
    memcpy(data, contents->items, contents->length * contents->item_size);
    OK(sw_array_release_length(array, contents->length));
}

/* Other data from the same items, so that an index list stays valid but loses its order. Now and then it
 * also repeats an item, or is shorter. */
static const model *changed(const model *first)
{
    model *other = snapshot(first);
    const size_t turn = random_below(first->length);
    for (size_t at = 0; at < first->length; at++)
        memcpy(item_at(other, at), item_at(first, (at + turn) % first->length), first->item_size);
    if (first->length > 1 && random_below(8) == 0)
        memcpy(item_at(other, 0), item_at(other, first->length - 1), first->item_size);
    if (random_below(32) == 0 && first->shape.rank == 0)
        other->length = random_below(first->length);
    return other;
}

static void change_data(const twin worlds[2])
{
    model *models = NULL;
    for (size_t count = world_arrays(&models), i = 0; i < count; i++) {
        const model *contents = random_below(3) ? changed(models[i].first) : models[i].first;
        const bool grows = random_below(16) == 0;
        for (int w = 0; w < 2; w++) {
            upload(worlds[w].arrays[i], contents);
            const sw_status grown =
                grows ? sw_array_reserve(worlds[w].arrays[i], models[i].capacity + 1000) : SW_OK;
            ck_assert(grown == SW_OK || strstr(sw_last_error(), "wrapped memory cannot grow"));
        }
    }
}

static void expect_same_result(uint64_t seed, const result results[2])
{
    ck_assert_msg(results[0].status == results[1].status && strcmp(results[0].text, results[1].text) == 0,
                  "SW_TEST_SEED=%llu: replayed \"%s\", one by one \"%s\"", (unsigned long long)seed,
                  results[0].text, results[1].text);
}

/* The payload of a computed NaN may depend on the device. */
static bool both_nan(sw_scalar scalar, const void *one, const void *other)
{
    return (scalar == SW_F32 && isnan(*(const float *)one) && isnan(*(const float *)other)) ||
           (scalar == SW_F64 && isnan(*(const double *)one) && isnan(*(const double *)other));
}

static void expect_same_array(uint64_t seed, const twin worlds[2], const model *shape, size_t index)
{
    result results[2];
    void *data[2];
    size_t lengths[2];
    for (int w = 0; w < 2; w++) {
        results[w] = result_of(sw_array_length(worlds[w].arrays[index], &lengths[w]));
        OK(sw_array_clear_error(worlds[w].arrays[index]));
        OK(sw_array_acquire(worlds[w].arrays[index], SW_READ, &data[w], &lengths[w]));
    }
    const size_t size = sw_scalar_size(shape->scalar);
    const size_t bytes = lengths[0] == lengths[1] ? lengths[0] * shape->item_size : 0;
    size_t at = memcmp(data[0], data[1], bytes) == 0 ? bytes : 0;
    while (at < bytes && (memcmp((char *)data[0] + at, (char *)data[1] + at, size) == 0 ||
                          both_nan(shape->scalar, (char *)data[0] + at, (char *)data[1] + at)))
        at += size;
    for (int w = 0; w < 2; w++)
        OK(sw_array_release(worlds[w].arrays[index]));
    expect_same_result(seed, results);
    ck_assert_msg(lengths[0] == lengths[1] && at == bytes,
                  "SW_TEST_SEED=%llu: array %zu has lengths %zu and %zu, and differs at byte %zu (\"%s\")",
                  (unsigned long long)seed, index, lengths[0], lengths[1], at, results[0].text);
}

static void run_graph(uint64_t seed)
{
    sw_queue *sequential = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.policy = SW_POLICY_SEQUENTIAL}, &sequential));
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    twin worlds[2];
    worlds[1] = record(seed, sequential, false);
    worlds[0] = record(seed, seed % 2 ? queue : queues[seed / 2 % queue_count], true);
    OK(launch(&worlds[0], 1).status);
    world_check(seed);

    model *models = NULL;
    const size_t count = world_arrays(&models);
    for (int round = 0; round < CHANGED_LAUNCHES; round++) {
        change_data(worlds);
        const size_t times = 1 + random_below(random_below(2) ? 2 : MOST_LAUNCHES);
        const result results[] = {launch(&worlds[0], times), launch(&worlds[1], times)};
        expect_same_result(seed, results);
        for (size_t i = 0; i < count; i++)
            expect_same_array(seed, worlds, &models[i], i);
    }

    for (size_t i = 0; i < count; i++)
        upload(models[i].array, models[i].first);
    OK(launch(&worlds[0], 1).status);
    world_check(seed);
}

TEST(match_the_model_and_unmerged_operations)
{
    world_run_seeds(run_graph, 2000000, DEFAULT_GRAPHS);
}
