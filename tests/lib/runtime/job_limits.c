/* Under the limits that a batch system sets, what cannot be had is an error and the runner stays usable. */
#include "tests/support/memory.h"
#include "tests/support/spawn.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    ITEMS = MIB / sizeof(int32_t),
    LARGE = 256 * MIB
};

static rlim_t set_limit(int resource, rlim_t bytes)
{
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(resource, &limit), 0);
    const rlim_t before = limit.rlim_cur;
    limit.rlim_cur = bytes;
    ck_assert_int_eq(setrlimit(resource, &limit), 0);
    return before;
}

static size_t data_bytes(void)
{
    char line[256];
    size_t kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmData:", strlen("VmData:")) == 0)
            kibibytes = strtoull(line + strlen("VmData:"), NULL, 10);
    fclose(status);
    return kibibytes * KIB;
}

/* Starts the team's threads first, and leaves room for less than a large array. */
static rlim_t limit_memory(void)
{
    OK(sw_iota(queue, new_array(SW_I32, 1, ITEMS), NULL, NULL));
    OK(sw_queue_wait(queue));
    return set_limit(RLIMIT_DATA, data_bytes() + LARGE / 2);
}

static bool limits_hold(void)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    return false;
#else
    const rlim_t before = set_limit(RLIMIT_DATA, data_bytes() + LARGE / 2);
    void *volatile probe = malloc(LARGE);
    set_limit(RLIMIT_DATA, before);
    const bool refused = !probe;
    free(probe);
    return refused;
#endif
}

TEST_WITH(an_array_that_cannot_be_allocated_fails_its_work, TEST_FRESH, 2)
{
    if (!limits_hold())
        SKIP("the limit on data has no effect here");
    open_runner(&(sw_runner_options){.policy = SW_POLICY_THREADS});
    sw_array *large = new_array(SW_U8, 1, LARGE);
    sw_array *small = ARRAY(SW_U8, uint8_t, 7);
    sw_array *first = ARRAY(SW_I32, int32_t, 0);
    sw_array *reduced = new_array(SW_U8, 1, 1);
    sw_graph *graph = NULL;
    const rlim_t before = limit_memory();
    if (_i)
        OK(sw_graph_begin(queue, &graph));
    OK(sw_copy(queue, large, small));
    OK(sw_gather(queue, reduced, large, first));
    if (graph) {
        OK(sw_graph_end(graph));
        OK(sw_graph_launch(queue, graph));
    }
    const sw_status waited = sw_queue_wait(queue);
    const bool named =
        strstr(sw_last_error(), "sw_copy: cannot allocate 268435456 bytes for the destination");
    const sw_status others[] = {
        sw_array_length(reduced, &(size_t){0}), sw_array_reserve(small, LARGE),
        sw_array_acquire(new_array(SW_U8, 1, LARGE), SW_WRITE, &(void *){NULL}, NULL)};
    set_limit(RLIMIT_DATA, before);
    ck_assert_int_eq(waited, SW_ERROR_MEMORY);
    ck_assert(named);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ck_assert_int_eq(others[i], SW_ERROR_MEMORY);
    OK(sw_copy(queue, large, small));
    HOLDS_VALUES(large, uint8_t, 7);
}

TEST_WITH(scratch_memory_that_cannot_be_allocated_fails_a_sort, TEST_FRESH, 1)
{
    if (!limits_hold())
        SKIP("the limit on data has no effect here");
    open_runner(&(sw_runner_options){.policy = SW_POLICY_THREADS});
    sw_array *keys = new_array(SW_I32, 1, LARGE / sizeof(int32_t));
    OK(sw_iota(queue, keys, NULL, NULL));
    const rlim_t before = limit_memory();
    sw_array *sorted = NULL;
    set_limit(RLIMIT_DATA, before);
    OK(sw_array_wrap(runner, test_alloc(LARGE), SW_I32, 1, LARGE / sizeof(int32_t), &sorted));
    limit_memory();
    sw_status status = sw_sort(queue, sorted, keys, SW_ASCENDING);
    if (status == SW_OK)
        status = sw_queue_wait(queue);
    set_limit(RLIMIT_DATA, before);
    FAILS(status, SW_ERROR_MEMORY, "bytes for its scratch memory");
    OK(sw_set_length(queue, keys, 3));
    OK(sw_sort(queue, sorted, keys, SW_DESCENDING));
    HOLDS_VALUES(sorted, int32_t, 2, 1, 0);
}

static const char *open_with_disk(size_t host_memory)
{
    setenv("STARPU_CALIBRATE_MINIMUM", "1", 1);
    const char *folder = scratch_file("disk", NULL);
    (void)mkdir(folder, S_IRWXU);
    open_runner(
        &(sw_runner_options){.policy = SW_POLICY_THREADS, .host_memory = host_memory, .disk_folder = folder});
    return folder;
}

static size_t count_entries(const char *folder)
{
    size_t count = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += *entry->d_name != '.';
    closedir(listing);
    return count;
}

/* The limit is set as the arrays are made, or behind the library's back once they are. */
TEST_WITH(arrays_go_to_disk_in_nameless_files_within_the_size_limit, TEST_FRESH, 2)
{
    const char *folder = open_with_disk(4 * MIB);
    const rlim_t before = set_limit(RLIMIT_FSIZE, 3 * MIB);
    sw_array *arrays[16];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = new_array(SW_I32, 1, ITEMS - 5000 * i);
    set_limit(RLIMIT_FSIZE, _i ? MIB / 2 : 3 * MIB);
    sw_status status = SW_OK;
    for (int32_t i = 0; i < (int32_t)COUNT_OF(arrays) && status == SW_OK; i++)
        status = sw_iota(queue, arrays[i], &i, NULL);
    const sw_status waited = sw_queue_wait(queue);
    set_limit(RLIMIT_FSIZE, before);
    OK(status);
    OK(waited);
    ck_assert_uint_eq(count_entries(folder), 0);
    sw_array *more = NULL;
    if (_i)
        FAILS(sw_array_create(runner, SW_I32, 1, ITEMS, &more), SW_ERROR_MEMORY, "File too large");
    for (int32_t i = 0; i < (int32_t)COUNT_OF(arrays); i++) {
        HOLDS(arrays[i], counting(i, ITEMS), ITEMS - 5000 * i);
        OK(sw_array_destroy(arrays[i]));
    }
}

TEST_WITH(arrays_that_no_file_can_hold_must_fit_the_host, TEST_FRESH, 1)
{
    const char *folder = open_with_disk(4 * MIB);
    const rlim_t before = set_limit(RLIMIT_FSIZE, MIB);
    sw_array *arrays[3];
    sw_status statuses[COUNT_OF(arrays)];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        statuses[i] = sw_array_create(runner, SW_I32, 1, 2 * ITEMS, &arrays[i]);
    const bool named = strstr(sw_last_error(), "above the file-size limit of 1048576 bytes");
    test_close_runner();
    const sw_status started = sw_runner_create(&(sw_runner_options){.disk_folder = folder}, &runner);
    set_limit(RLIMIT_FSIZE, before);
    ck_assert(statuses[0] == SW_OK && statuses[1] == SW_OK && statuses[2] == SW_ERROR_MEMORY && named);
    FAILS(started, SW_ERROR_MEMORY, "but the file-size limit is 1048576");
}
