/* `--sched a,b,c`: one table of runs, each in a child process. */
#include "tests/support/spawn.h"

#include <sys/stat.h>

static const char small_run[] = "replay --memory 4M --repeats 1";

static const json_t *run_in(const json_t *report, size_t index)
{
    return json_array_get(json_object_get(report, "runs"), index);
}

COMMAND_TEST(each_scheduler_gets_a_row_and_a_part_of_the_timeline)
{
    const char *page = scratch_file("timeline.html", NULL);
    const json_t *report =
        verified_report(starweave("%s --json --sched eager,lws --trace %s", small_run, page));
    ck_assert_uint_eq(json_array_size(json_object_get(report, "runs")), 2);
    ck_assert_str_eq(text_in(run_in(report, 1), "scheduler"), "lws");
    ck_assert_str_eq(text_in(run_in(report, 0), "checksum"), text_in(run_in(report, 1), "checksum"));
    ck_assert_double_gt(number_in(run_in(report, 1), "seconds"), 0);
    ck_assert_double_ge(number_in(run_in(report, 1), "bytes_transferred"), 0);
    const json_t *devices = json_object_get(run_in(report, 0), "devices");
    double shares = 0;
    for (size_t i = 0; i < json_array_size(devices); i++)
        shares += number_in(json_array_get(devices, i), "share");
    ck_assert_double_eq_tol(shares, 1, 1e-6);
    const char *text = contents_of(page, NULL);
    ck_assert(strstr(text, "\"eager\"") && strstr(text, "\"lws\""));
}
END_TEST

COMMAND_TEST(a_scheduler_that_fails_has_its_row_and_the_rest_go_on)
{
    const outcome run = starweave("%s --sched fastest,eager", small_run);
    ck_assert_int_eq(run.status, 1);
    ck_assert_ptr_nonnull(strstr(run.output, "failed: sw_runner_create: unknown scheduler \"fastest\""));
    ck_assert(strstr(run.output, "\neager ") && strstr(run.output, "1 of 2 verified"));
}
END_TEST

COMMAND_TEST(a_run_that_hangs_is_ended_at_the_time_limit)
{
    // Opening a pipe that nobody writes never returns.
    const char *path = scratch_file("pipe.json", NULL);
    ck_assert_int_eq(mkfifo(path, S_IRUSR | S_IWUSR), 0);
    const outcome run = starweave("replay --json --sched eager,lws --time-limit 0.05 %s", path);
    ck_assert_int_eq(run.status, 1);
    ck_assert_str_eq(text_in(run_in(run.report, 1), "status"), "hung");
    ck_assert(json_is_false(json_object_get(run_in(run.report, 1), "verified")));
    ck_assert(json_is_null(json_object_get(run_in(run.report, 1), "seconds")));
}
END_TEST
