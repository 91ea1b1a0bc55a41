/* Runs the registered tests, and ends with their counts. */
#include "tests/support/harness.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MOST_TESTS = 2048,
    NAME_SIZE = 64,
    SECONDS_PER_TEST = 300
};

typedef struct registration {
    char suite[NAME_SIZE];
    const TTest *const *test;
    unsigned traits;
    int repeats;
} registration;

static registration tests[MOST_TESTS];
static size_t test_count;
static const registration *running;
static int repeat;
static int skipped_while_running;
/* Keeps the workers alive from one test to the next. */
static sw_runner *keeper;
static char **saved_environment;

void test_register(const char *file, const TTest *const *test, unsigned traits, int repeats)
{
    if (test_count == MOST_TESTS)
        abort();
    const char *name = strrchr(file, '/') + 1;
    registration *added = &tests[test_count++];
    *added = (registration){.test = test, .traits = traits, .repeats = repeats};
    snprintf(added->suite, sizeof added->suite, "%.*s", (int)strcspn(name, "."), name);
}

void test_note_skip(const char *reason)
{
    printf("skipped %s:%s: %s\n", running->suite, (*running->test)->name, reason);
    skipped_while_running++;
}

static void save_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    saved_environment = calloc(count + 1, sizeof *saved_environment);
    memcpy(saved_environment, environ, count * sizeof *environ);
}

static void restore_environment(void)
{
    clearenv();
    for (char **variable = saved_environment; *variable; variable++)
        putenv(*variable);
}

void test_note_progress(void)
{
    alarm(running->traits & TEST_LONG ? 0 : SECONDS_PER_TEST);
}

static void set_up(void)
{
    test_note_progress();
    uint64_t seed = (uint64_t)repeat++;
    for (const char *letter = (*running->test)->name; *letter; letter++)
        seed = seed * 131 + (uint64_t)*letter;
    random_seed(seed);
    // A failed test has not reached tear_down().
    test_close_runner();
    restore_environment();
    if (running->traits & TEST_FRESH) {
        OK(sw_runner_destroy(keeper));
        keeper = NULL;
        return;
    }
    if (!keeper)
        OK(sw_runner_create(NULL, &keeper));
    test_open_runner();
}

static void tear_down(void)
{
    if (queue)
        OK(sw_queue_wait(queue));
    test_close_runner();
}

static void on_alarm(int signal_number)
{
    (void)signal_number;
    const char *parts[] = {"timed out: ", (*running->test)->name, "\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    abort();
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

static bool is_chosen(const registration *test)
{
    const char *suite = getenv("CK_RUN_SUITE");
    const char *name = getenv("CK_RUN_CASE");
    return (!suite || strcmp(suite, test->suite) == 0) && (!name || strcmp(name, (*test->test)->name) == 0) &&
           !(is_set("SW_TEST_REPEATED") && (test->traits & (TEST_ONCE | TEST_FRESH)));
}

static const char *reason_to_skip(const registration *test, bool gpu)
{
    if ((test->traits & TEST_NEEDS_GPU) && !gpu)
        return "no GPU";
    return (test->traits & TEST_LONG) && !is_set("SW_TEST_LONG") ? "long; set SW_TEST_LONG=1" : NULL;
}

/* Returns the number of failures. */
static int run(const registration *test)
{
    Suite *suite = suite_create(test->suite);
    TCase *test_case = tcase_create((*test->test)->name);
    tcase_add_checked_fixture(test_case, set_up, tear_down);
    tcase_add_loop_test(test_case, *test->test, 0, test->repeats);
    suite_add_tcase(suite, test_case);
    SRunner *check = srunner_create(suite);
    srunner_set_fork_status(check, CK_NOFORK);
    running = test;
    repeat = 0;
    if (is_set("SW_TEST_VERBOSE"))
        printf("%s:%s\n", test->suite, (*test->test)->name);
    srunner_run_all(check, CK_SILENT);
    const int failed = srunner_ntests_failed(check);
    if (failed)
        srunner_print(check, CK_NORMAL);
    srunner_free(check);
    return failed;
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGALRM, on_alarm);
    save_environment();
    sw_runner_info machine;
    const sw_status status = sw_runner_create(NULL, &keeper);
    if (status != SW_OK && status != SW_ERROR_UNAVAILABLE) {
        printf("%s\n0 passed, 1 failed, 0 skipped\n", sw_last_error());
        return EXIT_FAILURE;
    }
    if (status == SW_OK)
        sw_runner_get_info(keeper, &machine);
    else
        printf("skipped all: %s\n", sw_last_error());

    int ran = 0;
    int failed = 0;
    int skipped = 0;
    // Fresh tests go last, so that the workers start as seldom as they can.
    for (unsigned fresh = 0; fresh <= TEST_FRESH; fresh += TEST_FRESH) {
        for (const registration *test = tests; test < tests + test_count; test++) {
            if ((test->traits & TEST_FRESH) != fresh || !is_chosen(test))
                continue;
            const char *reason = status == SW_OK ? reason_to_skip(test, machine.gpu_count > 0) : "";
            if (reason && *reason)
                printf("skipped %s:%s: %s\n", test->suite, (*test->test)->name, reason);
            *(reason ? &skipped : &ran) += test->repeats;
            failed += reason ? 0 : run(test);
        }
    }
    test_close_runner();
    sw_runner_destroy(keeper);
    printf("%d passed, %d failed, %d skipped\n", ran - failed - skipped_while_running, failed,
           skipped + skipped_while_running);
    return failed || ran + skipped == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
