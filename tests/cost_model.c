/* How measured times correct an estimate. The times are invented, so nothing here depends on a clock. */
#include "codelets/core/cost.h"
#include "tests/support/harness.h"

static const double estimate = 100;
static const double tolerance = 0.01;

static double after(const double *times, size_t count)
{
    sw_model model = {.work_is_time = true};
    for (size_t i = 0; i < count; i++)
        sw_model_learn(&model, SW_SIDE_CPU, 1, estimate, times[i]);
    ck_assert_double_eq(sw_model_predict(&model, SW_SIDE_CUDA, 1, estimate), estimate);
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
