/* Which of a group's steps run together. The times are invented, so nothing here depends on a clock. */
#include "codelets/starpu/waves.h"
#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 8,
    MOST_ROUNDS = 10000,
    TEXT_SIZE = 256
};

typedef struct timed_step {
    uint32_t depth;
    double time;
    double alone;
    bool stays_out;
} timed_step;

typedef struct group {
    const timed_step *steps;
    uint32_t count;
} group;

#define GROUP(...) ((group){(const timed_step[]){__VA_ARGS__}, COUNT_OF(((const timed_step[]){__VA_ARGS__}))})
#define LONE(at, microseconds)                                                                               \
    {                                                                                                        \
        .depth = (at), .time = (microseconds), .alone = (microseconds)                                       \
    }

static unsigned rounds_until_timed(sw_waves *waves)
{
    unsigned rounds = 0;
    while (sw_waves_next_round(waves) != SW_ROUND_TIMED)
        ck_assert_uint_lt(rounds++, MOST_ROUNDS);
    return rounds;
}

static void time_round(sw_waves *waves, group all, bool team_is_awake)
{
    for (uint32_t i = 0; i < all.count; i++)
        sw_waves_note_step(waves, i, all.steps[i].time, all.steps[i].alone);
    sw_waves_plan(waves, THREADS, team_is_awake);
}

/* Past its first two timings. */
static sw_waves *settled(group all, bool team_is_awake)
{
    sw_waves *waves = sw_waves_create(all.count);
    ck_assert_ptr_nonnull(waves);
    for (uint32_t i = 0; i < all.count; i++)
        sw_waves_describe(waves, i, all.steps[i].depth, !all.steps[i].stays_out);
    for (int timing = 0; timing < 2; timing++) {
        ck_assert_uint_le(rounds_until_timed(waves), 2);
        time_round(waves, all, team_is_awake);
    }
    return waves;
}

/* Such as "0 2+1 3", where steps 2 and 1 form a wave. */
static const char *plan_of(group all, bool team_is_awake)
{
    sw_waves *waves = settled(all, team_is_awake);
    const bool pays = sw_waves_next_round(waves) == SW_ROUND_IN_WAVES;
    const sw_wave_entry *order = sw_waves_order(waves);
    char *text = test_alloc(TEXT_SIZE);
    size_t used = 0;
    for (uint32_t first = 0; first < all.count; first += order[first].length)
        for (uint32_t i = 0; i < order[first].length; i++)
            used +=
                (size_t)snprintf(text + used, TEXT_SIZE - used, "%c%u", i ? '+' : ' ', order[first + i].step);
    free(waves);
    return pays ? text + 1 : "in turn";
}

TEST_WITH(independent_steps_form_a_wave_with_the_longest_first, TEST_ONCE, 1)
{
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 20), LONE(1, 30), LONE(0, 25), LONE(1, 40), LONE(2, 5)), true),
                     "2+0 3+1 4");
}

TEST_WITH(a_chain_and_tiny_steps_run_in_turn, TEST_ONCE, 1)
{
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 500), LONE(1, 500), LONE(2, 500)), true), "in turn");
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 1), LONE(0, 2), LONE(0, 3)), true), "in turn");
}

TEST_WITH(a_step_keeps_the_team_only_if_that_is_faster, TEST_ONCE, 1)
{
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 20), {.time = 30, .alone = 200}, LONE(0, 25)), true), "1 2+0");
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 20), {.time = 15, .alone = 30}, LONE(0, 25)), true), "1+2+0");
}

TEST_WITH(a_step_that_may_not_join_stays_out, TEST_ONCE, 1)
{
    ck_assert_str_eq(
        plan_of(GROUP(LONE(0, 20), {.time = 22, .alone = 22, .stays_out = true}, LONE(0, 25)), true),
        "1 2+0");
}

TEST_WITH(a_small_gain_neither_wakes_the_team_nor_reorders_a_long_round, TEST_ONCE, 1)
{
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 50), LONE(0, 60)), true), "1+0");
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 50), LONE(0, 60)), false), "in turn");
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 500), LONE(0, 600)), false), "1+0");
    ck_assert_str_eq(plan_of(GROUP(LONE(0, 50), LONE(0, 60), LONE(1, 5000)), true), "in turn");
}

TEST_WITH(waves_that_prove_slow_are_dropped_until_the_next_timing, TEST_ONCE, 1)
{
    const group pair = GROUP(LONE(0, 500), LONE(0, 500));
    sw_waves *waves = settled(pair, true);
    static const double times[] = {2000, 600, 2000, 2000};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        ck_assert_int_eq(sw_waves_next_round(waves), SW_ROUND_IN_WAVES);
        sw_waves_note_round(waves, times[i]);
    }
    ck_assert_int_eq(sw_waves_next_round(waves), SW_ROUND_IN_TURN);
    rounds_until_timed(waves);
    time_round(waves, pair, true);
    ck_assert_int_eq(sw_waves_next_round(waves), SW_ROUND_IN_WAVES);
    free(waves);
}

TEST_WITH(short_rounds_are_timed_less_often, TEST_ONCE, 1)
{
    sw_waves *slow = settled(GROUP(LONE(0, 5000), LONE(1, 5000)), true);
    sw_waves *instant = settled(GROUP(LONE(0, 0), LONE(1, 0)), true);
    ck_assert_uint_eq(rounds_until_timed(slow), 63);
    ck_assert_uint_gt(rounds_until_timed(instant), 1000);
    free(slow);
    free(instant);
}
