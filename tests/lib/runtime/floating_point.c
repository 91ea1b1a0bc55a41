/* The caller's floating-point settings change no result, and are kept. */
#include "codelets/base/fp_environment.h"
#include "tests/support/memory.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum {
    LENGTH = 100000,
    TRAPS = FE_ALL_EXCEPT,
    FLUSH_TO_ZERO = 0x8040
};

static void unsettle(void)
{
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(TRAPS);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO);
#endif
}

static bool is_unsettled(void)
{
#ifdef __x86_64__
    if ((_mm_getcsr() & FLUSH_TO_ZERO) != FLUSH_TO_ZERO)
        return false;
#endif
    return fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT);
}

SW_KERNEL(awkward, (SW_OUT(double, y), SW_IN(double, x)), {
    y[i] = i % 2 ? x[i] * 2 : i % 4 ? 1 + x[i] : 1 / (x[i] - x[i]);
});

static int unsettle_callback(const sw_task_context *context)
{
    (void)context;
    unsettle();
    return 0;
}

static void unsettle_member(void *data, int rank, int size)
{
    (void)data, (void)rank, (void)size;
    unsettle();
}

static int unsettle_team(const sw_task_context *context)
{
    return sw_task_parallel(context, unsettle_member, NULL);
}

/* As a compiler or a driver may, on the caller's thread. */
static void divide_long_doubles(void)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    volatile long double number = 0;
    number = 1 / number;
}

TEST(flags_of_long_doubles_stay_as_they_were)
{
    feclearexcept(FE_ALL_EXCEPT);
    volatile long double third = 3;
    third = 1 / third;
    divide_long_doubles();
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), FE_INEXACT);
}

static const char *const schedulers[] = {"dmdas", "lws", "eager", "modular-heft"};

/* Check computes too, so nothing is asserted until the default environment is back. */
static sw_status compute(const char *scheduler, double *x, double *y, double *sum, FILE *sink)
{
    sw_array *arrays[3];
    SW_TRY(sw_runner_create(&(sw_runner_options){.scheduler = scheduler}, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, x, SW_F64, 1, LENGTH, &arrays[0]));
    SW_TRY(sw_array_wrap(runner, y, SW_F64, 1, LENGTH, &arrays[1]));
    SW_TRY(sw_array_wrap(runner, sum, SW_F64, 1, 1, &arrays[2]));
    SW_TRY(sw_profile_start(NULL));
    const sw_use use = {.array = arrays[0], .access = SW_READ_WRITE};
    SW_TRY(sw_submit_callback(queue, unsettle_callback, NULL, &use, 1));
    SW_TRY(sw_submit_task(queue, &(sw_task_options){.cpu = unsettle_team}, &use, 1));
    void *data = NULL;
    SW_TRY(sw_array_acquire(arrays[0], SW_READ_WRITE, &data, NULL));
    SW_TRY(sw_for(queue, &awkward, LENGTH, SW_ARGS(arrays[1], arrays[0])));
    SW_TRY(sw_reduce(queue, arrays[2], arrays[0], SW_SUM));
    SW_TRY(sw_array_release(arrays[0]));
    SW_TRY(sw_queue_wait(queue));
    SW_TRY(sw_profile_stop());
    SW_TRY(sw_profile_print(sink));
    test_close_runner();
    return SW_OK;
}

TEST_WITH(no_setting_changes_a_result, TEST_FRESH, COUNT_OF(schedulers))
{
    static double x[LENGTH];
    static double y[LENGTH];
    const double tiny = 0x1p-1070;
    for (size_t i = 0; i < LENGTH; i++)
        x[i] = tiny;
    double sum = 0;
    FILE *sink = tmpfile();
    unsettle();
    const sw_status status = compute(schedulers[_i], x, y, &sum, sink);
    const bool kept = is_unsettled();
    fesetenv(FE_DFL_ENV);
    fclose(sink);
    OK(status);
    ck_assert(kept);
    ck_assert(sum == LENGTH * tiny);
    for (size_t i = 0; i < LENGTH; i++)
        if (y[i] != (i % 2 ? 2 * tiny : i % 4 ? 1 : INFINITY))
            ck_abort_msg("item %zu is %a", i, y[i]);
}
