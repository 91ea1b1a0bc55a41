/* For surroundings.sh: starts a runner, checks a small graph, and prints what the runner found.
 * Usage: probe [openmp]    With the word, every thread of an OpenMP region does so at once. */
#include <dirent.h>
#include <locale.h>
#include <omp.h>
#include <sched.h>
#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ITEMS = 1 << 20,
    CALLERS = 3
};

static sw_status count_kept(sw_runner *runner, int32_t *items, size_t *kept)
{
    sw_queue *queue = NULL;
    sw_array *all = NULL;
    sw_array *few = NULL;
    for (int32_t i = 0; i < ITEMS; i++)
        items[i] = i % 8;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, items, SW_I32, 1, ITEMS, &all));
    SW_TRY(sw_array_create(runner, SW_I32, 1, ITEMS, &few));
    SW_TRY(sw_filter(queue, few, all, sw_where(all, SW_EQ, &(int32_t){3})));
    return sw_array_length(few, kept);
}

/* The processors that any thread of this process may run on. */
static int count_processors(void)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry = NULL; threads && (entry = readdir(threads));) {
        cpu_set_t one;
        if (sched_getaffinity((pid_t)strtol(entry->d_name, NULL, 10), sizeof one, &one) == 0)
            CPU_OR(&all, &all, &one);
    }
    if (threads)
        closedir(threads);
    return CPU_COUNT(&all);
}

static sw_status describe(const sw_runner *runner)
{
    sw_runner_info info;
    SW_TRY(sw_runner_get_info(runner, &info));
    int threads = 0;
    for (int team = 0; team < info.team_count; team++) {
        int size = 0;
        SW_TRY(sw_runner_team_size(runner, team, &size));
        threads += size;
    }
    printf("cores=%d threads=%d processors=%d gpus=%d\n", info.core_count, threads, count_processors(),
           info.gpu_count);
    return SW_OK;
}

static bool probe(bool prints)
{
    cpu_set_t before;
    cpu_set_t after;
    sched_getaffinity(0, sizeof before, &before);
    int32_t *items = malloc(ITEMS * sizeof *items);
    sw_runner *runner = NULL;
    size_t kept = 0;
    const bool ran = items && sw_runner_create(NULL, &runner) == SW_OK &&
                     count_kept(runner, items, &kept) == SW_OK && (!prints || describe(runner) == SW_OK);
    const bool ended = sw_runner_destroy(runner) == SW_OK;
    free(items);
    sched_getaffinity(0, sizeof after, &after);
    const char *fault = !ran || !ended                ? sw_last_error()
                        : kept != ITEMS / 8           ? "the result is wrong"
                        : !CPU_EQUAL(&before, &after) ? "the caller's binding has changed"
                                                      : NULL;
    if (fault)
        puts(fault);
    return !fault;
}

int main(int argc, char **argv)
{
    (void)argv;
    setlocale(LC_ALL, "");
    int failures = 0;
#pragma omp parallel if (argc > 1) num_threads(CALLERS) reduction(+ : failures)
    failures += !probe(omp_get_thread_num() == omp_get_num_threads() - 1);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
