/* Keeping or dropping a fusion, by made-up times. */
#include "codelets/fusion/trial.h"
#include "tests/support/harness.h"

enum {
    RUNS = 10000
};

/* Every fifth run is held up, and the work varies. */
static int fused_runs(sw_trial *trial, double fused_time, double unfused_time)
{
    int fused = 0;
    for (int run = 0; run < RUNS; run++) {
        const sw_turn turn = sw_trial_next(trial);
        const double work = 1 + run % 3;
        fused += turn.fuses;
        if (turn.is_timed)
            sw_trial_note(trial, work * (turn.fuses ? fused_time : unfused_time) * (run % 5 ? 1 : 10), work);
    }
    return fused;
}

TEST_WITH(keep_what_is_faster, TEST_ONCE, 1)
{
    ck_assert_int_gt(fused_runs(&(sw_trial){0}, 9, 10), RUNS - RUNS / 100);
}

TEST_WITH(drop_what_is_slower_or_no_faster, TEST_ONCE, 1)
{
    ck_assert_int_lt(fused_runs(&(sw_trial){0}, 2000, 1000), RUNS / 100);
    ck_assert_int_lt(fused_runs(&(sw_trial){0}, 10, 10), RUNS / 100);
}

TEST_WITH(follow_a_change, TEST_ONCE, 1)
{
    sw_trial trial = {0};
    ck_assert_int_lt(fused_runs(&trial, 20, 10), RUNS / 100);
    ck_assert_int_gt(fused_runs(&trial, 5, 10), RUNS / 4);
}
