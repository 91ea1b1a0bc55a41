/* Random graphs of every operation against the sequential model. SW_TEST_GRAPHS sets how many, SW_TEST_SEED
 * the first seed, and SW_TEST_MOVE keeps to the moves whose names contain it. */
#include "tests/random/world.h"

enum {
    DEFAULT_GRAPHS = 40,
    MOST_MOVES = 24,
    READS_EVERY = 3
};

static void run_graph(uint64_t seed, bool mixed)
{
    random_seed(seed);
    world_reset();
    world_allow_views();
    sw_queue **queues = &queue;
    const size_t queue_count = mixed ? all_queues(&queues) : 1;
    for (size_t moves = 1 + random_below(MOST_MOVES); moves > 0; moves--) {
        world_make_move(queues[random_below(queue_count)]);
        // Most graphs never wait.
        if (seed % READS_EVERY == 0 && random_below(2))
            world_check_a_range(seed);
    }
    world_check_a_range(seed);
    world_check(seed);
    for (size_t i = 0; i < queue_count; i++)
        OK(sw_queue_wait(queues[i]));
}

static void run_under_the_policy(uint64_t seed)
{
    run_graph(seed, false);
}

static void run_mixed(uint64_t seed)
{
    run_graph(seed, true);
}

TEST(match_the_model_under_the_policy)
{
    world_run_seeds(run_under_the_policy, 0, DEFAULT_GRAPHS);
}

TEST(match_the_model_with_mixed_placements)
{
    world_run_seeds(run_mixed, 1000000, DEFAULT_GRAPHS);
}
