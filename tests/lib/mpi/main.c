/* Runs the registered tests on every rank. A failure ends the job, since the others would wait for that rank.
 */
#include "tests/lib/mpi/ranks.h"

sw_mpi_comm *comm;
int rank;
int ranks;
int left;
int right;

enum {
    MOST_TESTS = 128
};

static struct entry {
    const TTest *const *test;
    unsigned traits;
    int repeats;
} entries[MOST_TESTS];
static size_t entry_count;
static int skipped;

void test_register(const char *file, const TTest *const *test, unsigned traits, int repeats)
{
    (void)file;
    if (entry_count == MOST_TESTS)
        abort();
    entries[entry_count++] = (struct entry){test, traits, repeats};
}

void test_note_skip(const char *reason)
{
    if (rank == 0)
        printf("skipped %s: %s\n", tcase_name(), reason);
    skipped++;
}

int32_t *counting(int32_t first, size_t length)
{
    int32_t *items = test_alloc(length * sizeof *items);
    for (size_t i = 0; i < length; i++)
        items[i] = first + (int32_t)i;
    return items;
}

sw_array *counting_array(int32_t first, size_t length)
{
    return array_of(SW_I32, 1, length, counting(first, length));
}

void spoil(sw_array *array)
{
    size_t length = 0;
    OK(sw_array_capacity(array, &length));
    OK(sw_gather(SW_NAMED(queue, "bad"), array, ARRAY(SW_I32, int32_t, 1), counting_array(9, length)));
}

static void set_up(void)
{
    static uint64_t seed;
    random_seed(++seed);
    test_open_runner();
    OK(sw_mpi_comm_create(runner, MPI_COMM_WORLD, NULL, &comm));
}

static void tear_down(void)
{
    OK(sw_queue_wait(queue));
    test_close_runner();
}

static void run(const TTest *test, int repeat)
{
    Suite *suite = suite_create("mpi");
    TCase *test_case = tcase_create(test->name);
    tcase_add_checked_fixture(test_case, set_up, tear_down);
    tcase_add_loop_test(test_case, test, repeat, repeat + 1);
    suite_add_tcase(suite, test_case);
    SRunner *check = srunner_create(suite);
    srunner_set_fork_status(check, CK_NOFORK);
    if (rank == 0 && getenv("SW_TEST_VERBOSE"))
        printf("%.3f %s %d\n", MPI_Wtime(), test->name, repeat);
    srunner_run_all(check, CK_SILENT);
    if (srunner_ntests_failed(check)) {
        printf("rank %d of %d: ", rank, ranks);
        srunner_print(check, CK_NORMAL);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    srunner_free(check);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;

    sw_runner *keeper = NULL;
    int ran = 0;
    const sw_status status = sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &keeper);
    const char *chosen = getenv("CK_RUN_CASE");
    for (const struct entry *next = entries; next < entries + entry_count && status == SW_OK; next++) {
        if (chosen ? strcmp(chosen, (*next->test)->name) != 0
                   : (next->traits & TEST_LONG) && !getenv("SW_TEST_LONG"))
            continue;
        for (int repeat = 0; repeat < next->repeats; repeat++, ran++)
            run(*next->test, repeat);
    }
    if (rank == 0 && status != SW_OK)
        printf("%s\n", sw_last_error());
    sw_runner_destroy(keeper);
    MPI_Finalize();
    if (rank == 0)
        printf("%d passed, 0 failed, %d skipped\n", ran - skipped, skipped);
    return ran > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
