/* How measured times correct an estimate. The times are invented, so nothing here depends on a clock. */
#include "codelets/base/cost.h"
#include "tests/support/harness.h"

static const double estimate = 100;
static const double tolerance = 0.01;

static double after(const double *times, size_t count)
{
    sw_model model = {.work_is_time = true};
    for (size_t i = 0; i < count; i++)
        sw_model_learn(&model, SW_SIDE_CPU, 1, estimate, times[i]);
    ck_assert_double_eq(sw_model_predict(&model, SW_SIDE_GPU, 1, estimate), estimate);
    return sw_model_predict(&model, SW_SIDE_CPU, 1, estimate);
}

#define AFTER(...) after((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

TEST(a_fast_run_is_believed_at_once)
{
    ck_assert_double_eq_tol(AFTER(25), 25, tolerance);
}
END_TEST

TEST(one_slow_run_changes_nothing)
{
    ck_assert_double_eq_tol(AFTER(5000), estimate, tolerance);
    ck_assert_double_eq_tol(AFTER(100, 5000, 100), estimate, tolerance);
}
END_TEST

TEST(a_slow_start_counts_half_and_is_soon_forgotten)
{
    ck_assert_double_eq_tol(AFTER(5000, 300), 200, tolerance);
    ck_assert_double_lt(AFTER(5000, 300, 100, 100, 100, 100), 1.1 * estimate);
}
END_TEST

TEST(work_that_stays_slow_is_learnt)
{
    double times[32];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        times[i] = 5000;
    ck_assert_double_eq_tol(after(times, COUNT_OF(times)), 5000, 100);
}
END_TEST

/* A loop of tasks, each placed where it is predicted to be faster unless the other side is due a retry. */
typedef struct loop {
    sw_model model;
    double times[SW_SIDE_COUNT]; /* that a run really takes */
    double transfers;            /* of a change of side */
    sw_side side;
    double total;
    size_t runs[SW_SIDE_COUNT];
} loop;

static void run_on(loop *all, sw_side side)
{
    all->total += all->times[side] + (side == all->side ? 0 : all->transfers);
    all->side = side;
    all->runs[side]++;
    sw_model_learn(&all->model, side, 1, estimate, all->times[side]);
}

static void run_steps(loop *all, size_t count)
{
    all->total = 0;
    all->runs[SW_SIDE_CPU] = all->runs[SW_SIDE_GPU] = 0;
    while (count-- > 0) {
        const double expected[] = {sw_model_predict(&all->model, SW_SIDE_CPU, 1, estimate),
                                   sw_model_predict(&all->model, SW_SIDE_GPU, 1, estimate)};
        const sw_side lost = expected[SW_SIDE_CPU] <= expected[SW_SIDE_GPU] ? SW_SIDE_GPU : SW_SIDE_CPU;
        const sw_choice choice = {expected[!lost], expected[lost],
                                  sw_model_best_case(&all->model, lost, 1, estimate), 2 * all->transfers};
        run_on(all, sw_model_retries(&all->model, lost, estimate, &choice) ? lost : (sw_side)!lost);
    }
}

/* On either side, and with or without good runs before. */
TEST_WITH(a_side_that_lost_by_two_slow_runs_wins_again, TEST_ONCE, 4)
{
    const sw_side fast = (sw_side)(_i % 2);
    loop all = {.model.work_is_time = true, .transfers = 5e3};
    all.times[fast] = 1e3;
    all.times[!fast] = 17e3;
    for (int run = 0; run < 30; run++) {
        run_on(&all, (sw_side)!fast);
        if (_i / 2)
            run_on(&all, fast);
    }
    all.times[fast] = 200e3;
    run_on(&all, fast);
    run_on(&all, fast);
    all.times[fast] = 1e3;
    run_steps(&all, 1);
    ck_assert_uint_eq(all.runs[fast], 0);
    run_steps(&all, 30);
    run_steps(&all, 100);
    ck_assert_uint_eq(all.runs[fast], 100);
}
END_TEST

static const struct {
    double slow, transfers;
} losers[] = {{1.5e3, 0}, {17e3, 0}, {1e6, 0}, {2e3, 300e3}};

TEST_WITH(a_side_that_stays_slow_costs_little_and_is_never_given_up, TEST_ONCE, (int)COUNT_OF(losers))
{
    enum {
        STEPS = 1000000
    };
    loop all = {
        .model.work_is_time = true, .times = {1e3, losers[_i].slow}, .transfers = losers[_i].transfers};
    run_steps(&all, STEPS);
    ck_assert_double_lt(all.total, 1.02 * STEPS * all.times[SW_SIDE_CPU]);
    all.times[SW_SIDE_GPU] = estimate;
    run_steps(&all, STEPS);
    ck_assert_uint_gt(all.runs[SW_SIDE_GPU], STEPS / 2);
}
END_TEST

TEST(a_side_that_could_not_win_is_not_tried_again)
{
    loop all = {.model.work_is_time = true, .times = {estimate, 50 * estimate}};
    run_on(&all, SW_SIDE_GPU);
    run_on(&all, SW_SIDE_GPU);
    run_steps(&all, 100000);
    ck_assert_uint_eq(all.runs[SW_SIDE_GPU], 0);
}
END_TEST

TEST(a_side_that_was_once_faster_than_its_estimate_may_be_so_again)
{
    loop all = {.model.work_is_time = true, .times = {estimate, estimate / 10}};
    run_on(&all, SW_SIDE_GPU);
    all.times[SW_SIDE_GPU] = 50 * estimate;
    run_steps(&all, 3);
    ck_assert_uint_eq(all.side, SW_SIDE_CPU);
    all.times[SW_SIDE_GPU] = estimate / 10;
    run_steps(&all, 1000);
    ck_assert_uint_gt(all.runs[SW_SIDE_GPU], 800);
}
END_TEST
