/* Random graphs of every operation against the sequential model. SW_TEST_GRAPHS sets how many, SW_TEST_SEED
 * the first seed, and SW_TEST_MOVE keeps to the moves whose names contain it. */
#include "tests/random/world.h"

enum {
    DEFAULT_GRAPHS = 40,
    MOST_MOVES = 24
};

static uint64_t setting(const char *variable, uint64_t otherwise)
{
    const char *value = getenv(variable);
    return value ? strtoull(value, NULL, 10) : otherwise;
}

static void run_graph(uint64_t seed, bool mixed)
{
    random_seed(seed);
    world_reset();
    sw_queue **queues = &queue;
    const size_t queue_count = mixed ? all_queues(&queues) : 1;
    for (size_t moves = 1 + random_below(MOST_MOVES); moves > 0; moves--)
        world_make_move(queues[random_below(queue_count)]);
    world_check(seed);
    for (size_t i = 0; i < queue_count; i++)
        OK(sw_queue_wait(queues[i]));
}

static void run_graphs(bool mixed)
{
    const uint64_t first = setting("SW_TEST_SEED", mixed ? 1000000 : 0);
    for (uint64_t seed = first; seed < first + setting("SW_TEST_GRAPHS", DEFAULT_GRAPHS); seed++) {
        run_graph(seed, mixed);
        test_close_runner();
        test_open_runner();
        test_note_progress();
    }
}

TEST(match_the_model_under_the_policy)
{
    run_graphs(false);
}

TEST(match_the_model_with_mixed_placements)
{
    run_graphs(true);
}
