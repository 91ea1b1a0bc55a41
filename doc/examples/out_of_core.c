/* Adds up 64 MiB of arrays in 16 MiB of host memory and as much GPU memory. The rest go to files. */
#include <starweave.h>
#include <stdlib.h>

enum {
    LIMIT = 16 << 20,
    PIECES = 32,
    ITEMS = 4 * LIMIT / PIECES / sizeof(int64_t)
};

static sw_status run(const char *folder, int64_t *total)
{
    const sw_runner_options options = {.gpu_memory = LIMIT, .host_memory = LIMIT, .disk_folder = folder};
    sw_runner *runner = NULL;
    sw_queue *queue = NULL;
    SW_TRY(sw_runner_create(&options, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));

    // One operation's arrays must fit at once, so the data is cut into pieces.
    sw_array *pieces[PIECES];
    for (int64_t i = 0; i < PIECES; i++) {
        SW_TRY(sw_array_create(runner, SW_I64, 1, ITEMS, &pieces[i]));
        SW_TRY(sw_iota(queue, pieces[i], &(int64_t){i * ITEMS}, NULL));
    }
    sw_array *sum = NULL;
    sw_array *sums = NULL;
    SW_TRY(sw_array_wrap(runner, total, SW_I64, 1, 1, &sum));
    SW_TRY(sw_array_create(runner, SW_I64, 1, PIECES, &sums));
    for (size_t i = 0; i < PIECES; i++) {
        SW_TRY(sw_reduce(queue, sum, pieces[i], SW_SUM));
        SW_TRY(sw_copy_range(queue, sums, i, sum));
    }
    SW_TRY(sw_reduce(queue, sum, sums, SW_SUM));
    return sw_runner_destroy(runner);
}

int main(int argc, char **argv)
{
    int64_t total = 0;
    if (run(argc > 1 ? argv[1] : ".", &total) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    const int64_t count = (int64_t)PIECES * ITEMS;
    return total == count * (count - 1) / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
