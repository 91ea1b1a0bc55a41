#include "codelets/gpu/driver.h"
#include "tests/support/memory.h"
#include "tests/support/spawn.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LIMIT = 8 * MIB,
    ITEMS = MIB / sizeof(int32_t),
    ARRAYS = 4 * LIMIT / MIB
};

/* An empty folder. StarPU measures a disk by writing 16 MiB to it as many times as this variable says. */
static const char *disk_folder(void)
{
    setenv("STARPU_CALIBRATE_MINIMUM", "1", 1);
    const char *path = scratch_file("disk", NULL);
    (void)mkdir(path, S_IRWXU);
    return path;
}

/* Every array is read and written long after its last use, so each must have left the full memory. */
static void run_four_times_the_limit(sw_queue *on)
{
    sw_array *arrays[ARRAYS];
    int32_t *expected[ARRAYS];
    for (int32_t i = 0; i < ARRAYS; i++) {
        expected[i] = counting(i * ITEMS, ITEMS);
        arrays[i] = array_of(SW_I32, 1, ITEMS, expected[i]);
    }
    sw_array *sample = new_array(SW_I32, 1, 3);
    sw_array *indexes = ARRAY(SW_I32, int32_t, 0, 77, ITEMS - 1);
    for (size_t step = 0; step < 3 * ARRAYS; step++) {
        const size_t to = step % ARRAYS;
        const size_t from = (to + 1 + random_below(ARRAYS - 1)) % ARRAYS;
        if (step % 5 == 0) {
            OK(sw_copy(on, arrays[to], arrays[from]));
            memcpy(expected[to], expected[from], MIB);
            continue;
        }
        const size_t first = random_below(ITEMS - 3);
        OK(sw_gather(on, sample, arrays[from], indexes));
        OK(sw_copy_range(on, arrays[to], first, sample));
        memcpy(expected[to] + first,
               (int32_t[]){expected[from][0], expected[from][77], expected[from][ITEMS - 1]},
               3 * sizeof(int32_t));
    }
    OK(sw_queue_wait(on));
    for (size_t i = 0; i < ARRAYS; i++) {
        int32_t item = -1;
        OK(sw_array_read(arrays[i], ITEMS - 1 - i, 1, &item));
        ck_assert_int_eq(item, expected[i][ITEMS - 1 - i]);
    }
    for (size_t i = 0; i < ARRAYS; i++)
        HOLDS(arrays[i], expected[i], ITEMS);
}

TEST_WITH(a_graph_four_times_the_gpu_memory_finishes, TEST_FRESH | TEST_NEEDS_GPU, 1)
{
    setenv("SW_GPU_MEMORY", "8MiB", 1);
    open_runner(&(sw_runner_options){.policy = SW_POLICY_GPU, .device = "gpu:0"});
    OK(sw_profile_start(NULL));
    run_four_times_the_limit(queue);
    OK(sw_profile_stop());
    ck_assert_uint_ge(bytes_moved("host", BACKEND), 8 * LIMIT);

    // This operation fits on the host alone, and the next only just fits the GPU.
    const int32_t *items = counting(0, 5 * ITEMS);
    sw_array *src = array_of(SW_I32, 1, 5 * ITEMS, items);
    sw_array *dst = new_array(SW_I32, 1, 5 * ITEMS);
    FAILS(sw_copy(queue, dst, src), SW_ERROR_MEMORY, "fit on no device");
    OK(sw_copy(queue_with(SW_POLICY_AUTO), dst, src));
    HOLDS(dst, items, 5 * ITEMS);
    sw_array *largest = new_array(SW_U8, 1, LIMIT - 4);
    OK(sw_fill_indexed(queue, largest, ARRAY(SW_I32, int32_t, 5), &(uint8_t){1}));
    OK(sw_queue_wait(queue));
    FAILS(sw_prefetch(queue, new_array(SW_U8, 1, LIMIT + 1), 0), SW_ERROR_MEMORY, "the GPU allows");
}
END_TEST

static const sw_policy policies[] = {SW_POLICY_THREADS, SW_POLICY_GPU};

TEST_WITH(a_graph_four_times_the_host_memory_finishes, TEST_FRESH, COUNT_OF(policies))
{
    int gpus = 0;
    OK(sw_device_count(&gpus));
    if (policies[_i] == SW_POLICY_GPU && gpus == 0)
        SKIP("no GPU");
    const char *folder = disk_folder();
    open_runner(&(sw_runner_options){
        .policy = policies[_i], .gpu_memory = LIMIT, .host_memory = LIMIT, .disk_folder = folder});
    OK(sw_profile_start(NULL));
    run_four_times_the_limit(queue);
    OK(sw_profile_stop());
    ck_assert_uint_ge(bytes_moved("host", "disk"), 3 * LIMIT);
    ck_assert_uint_ge(bytes_moved("disk", "host"), 3 * LIMIT);

    sw_array *array = NULL;
    FAILS(sw_array_create(runner, SW_U8, 1, LIMIT + 1, &array), SW_ERROR_MEMORY,
          "largest memory here allows");
    array = new_array(SW_U8, 1, LIMIT);
    OK(sw_fill(queue_with(SW_POLICY_THREADS), array, &(uint8_t){1}));
    if (policies[_i] == SW_POLICY_GPU)
        FAILS(sw_fill(queue, new_array(SW_U8, 1, LIMIT / 2 + 1), &(uint8_t){1}), SW_ERROR_MEMORY,
              "fit on no device");
    FAILS(sw_copy(queue, new_array(SW_U8, 1, LIMIT), array), SW_ERROR_MEMORY, "fit on no device");
    test_close_runner();
    ck_assert_msg(rmdir(folder) == 0, "files were left in the disk folder");
}
END_TEST

enum {
    SMALL_ITEMS = ITEMS / 8,
    SMALL_ARRAYS = 40
};

/* Copies a piece of one array over another's items, or makes all of that anew. */
static void churn(sw_queue *on, sw_array **arrays, int32_t **expected, sw_array *indexes)
{
    const size_t to = random_below(SMALL_ARRAYS);
    const size_t from = (to + 1 + random_below(SMALL_ARRAYS - 1)) % SMALL_ARRAYS;
    const size_t kind = random_below(16);
    if (kind == 0) {
        OK(sw_array_destroy(arrays[to]));
        arrays[to] = new_array(SW_I32, 1, SMALL_ITEMS);
    }
    if (kind < 3) {
        OK(sw_copy(on, arrays[to], arrays[from]));
        memcpy(expected[to], expected[from], SMALL_ITEMS * sizeof(int32_t));
        return;
    }
    sw_array *piece = new_array(SW_I32, 1, 1);
    const size_t at = random_below(SMALL_ITEMS);
    OK(sw_gather(on, piece, arrays[from], indexes));
    OK(sw_copy_range(on, arrays[to], at, piece));
    OK(sw_array_destroy(piece));
    expected[to][at] = expected[from][77];
    if (kind == 3 && random_below(4) == 0)
        OK(sw_prefetch(on, arrays[from], random_below(2) ? 0 : SW_HOST));
    if (kind == 4 && random_below(8) == 0)
        HOLDS(arrays[from], expected[from], SMALL_ITEMS);
}

/* Arrays come back from a full GPU to a full host while others go the opposite way. */
TEST_WITH(gpu_and_host_make_room_at_the_same_time, TEST_FRESH | TEST_NEEDS_GPU, 1)
{
    open_runner(&(sw_runner_options){.gpu_memory = MIB, .host_memory = MIB, .disk_folder = disk_folder()});
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    sw_array *arrays[SMALL_ARRAYS];
    int32_t *expected[SMALL_ARRAYS];
    for (int32_t i = 0; i < SMALL_ARRAYS; i++) {
        expected[i] = counting(i * SMALL_ITEMS, SMALL_ITEMS);
        arrays[i] = array_of(SW_I32, 1, SMALL_ITEMS, expected[i]);
    }
    sw_array *indexes = ARRAY(SW_I32, int32_t, 77);
    for (int step = 0; step < 3000; step++)
        churn(queues[random_below(queue_count)], arrays, expected, indexes);
    for (size_t i = 0; i < SMALL_ARRAYS; i++)
        HOLDS(arrays[i], expected[i], SMALL_ITEMS);
    for (size_t i = 0; i < queue_count; i++)
        OK(sw_queue_wait(queues[i]));
}
END_TEST

/* Recorded, the copies would make one group, were it not too large. */
TEST_WITH(a_chain_of_new_results_four_times_the_memory_finishes, TEST_FRESH, 2)
{
    open_runner(&(sw_runner_options){
        .team_size = 1, .gpu_memory = LIMIT, .host_memory = LIMIT, .disk_folder = disk_folder()});
    sw_queue *on = queue_with(have_gpu() ? SW_POLICY_GPU : SW_POLICY_THREADS);
    const int32_t *items = counting(0, ITEMS);
    sw_array *arrays[ARRAYS] = {array_of(SW_I32, 1, ITEMS, items)};
    sw_graph *graph = NULL;
    void *data = NULL;
    OK(sw_array_acquire(arrays[0], SW_READ_WRITE, &data, NULL));
    if (_i)
        OK(sw_graph_begin(on, &graph));
    for (size_t i = 1; i < ARRAYS; i++) {
        arrays[i] = new_array(SW_I32, 1, ITEMS);
        OK(sw_copy(on, arrays[i], arrays[i - 1]));
    }
    if (graph) {
        OK(sw_graph_end(graph));
        OK(sw_graph_launch(on, graph));
        OK(sw_graph_launch(on, graph));
    }
    OK(sw_array_release(arrays[0]));
    OK(sw_queue_wait(on));
    for (size_t i = 0; i < ARRAYS; i++)
        HOLDS(arrays[i], items, ITEMS);
}
END_TEST

/* Here several workers schedule tasks at once, whose outputs need room. StarPU makes it from inside
 * the scheduler only when there is no GPU. */
COMMAND_TEST(a_simulation_on_many_workers_finishes_from_disk)
{
    setenv("SW_DISK_FOLDER", disk_folder(), 1);
    setenv("SW_HOST_MEMORY", "2M", 1);
    ck_assert(sw_gpus_hide());
    verified_report(starweave("heat --columns 4 --rows 4 --steps 3 --no-replay --team-size 1 --json"));
}
END_TEST

TEST_WITH(acquires_that_fill_the_host_do_not_hang_other_work, TEST_FRESH, 1)
{
    open_runner(
        &(sw_runner_options){.policy = SW_POLICY_THREADS, .host_memory = MIB, .disk_folder = disk_folder()});
    sw_array *held = new_array(SW_I32, 1, ITEMS);
    void *data = NULL;
    OK(sw_array_acquire(held, SW_WRITE, &data, NULL));
    sw_array *other = new_array(SW_I32, 1, 2);
    OK(sw_fill(queue, other, &(int32_t){6}));
    OK(sw_queue_wait(queue));
    OK(sw_array_release(held));
    HOLDS_VALUES(other, int32_t, 6, 6);
}
END_TEST

/* Such an acquire waits for a worker to evict an array, while that worker has a batch to hand on. */
TEST_WITH(an_acquire_makes_room_between_batches, TEST_FRESH, 1)
{
    enum {
        SMALL = ITEMS / 4,
        COUNT = 16
    };
    open_runner(&(sw_runner_options){
        .policy = SW_POLICY_THREADS, .host_memory = 5 * MIB / 4, .disk_folder = disk_folder()});
    sw_array *arrays[COUNT];
    for (int32_t a = 0; a < COUNT; a++)
        arrays[a] = array_of(SW_I32, 1, SMALL, counting(0, SMALL));
    for (int step = 0; step < 300; step++) {
        for (size_t left = random_below(6); left > 0; left--)
            OK(sw_fill_range(queue, arrays[random_below(COUNT)], 1, 1, &(int32_t){1}));
        sw_array *array = arrays[random_below(COUNT)];
        void *items = NULL;
        OK(sw_array_acquire(array, SW_WRITE, &items, NULL));
        for (int32_t k = 0; k < SMALL; k++)
            ((int32_t *)items)[k] = k;
        OK(sw_array_release(array));
    }
    const int32_t *expected = counting(0, SMALL);
    for (int32_t a = 0; a < COUNT; a++)
        HOLDS(arrays[a], expected, SMALL);
}
END_TEST

TEST_WITH(arrays_with_nowhere_to_go_are_refused, TEST_FRESH, 2)
{
    setenv("SW_HOST_MEMORY", _i ? "4M" : "16M", 1);
    if (_i) {
        setenv("SW_DISK_FOLDER", disk_folder(), 1);
        setenv("SW_DISK_SPACE", "16384KiB", 1);
    }
    open_runner(NULL);
    sw_array *arrays[16];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = new_array(SW_I32, 1, ITEMS);
    sw_array *more = NULL;
    const char *cause =
        _i ? "the disk space allows 16777216" : "host_memory, with no disk_folder, allows 16777216";
    FAILS(sw_array_create(runner, SW_U8, 1, 1, &more), SW_ERROR_MEMORY, cause);
    FAILS(sw_array_reserve(arrays[0], ITEMS + 1), SW_ERROR_MEMORY, cause);
    OK(sw_array_wrap(runner, test_alloc(MIB), SW_U8, 1, MIB, &more));
    OK(sw_array_destroy(arrays[1]));
    OK(sw_array_reserve(arrays[0], 2 * ITEMS));
    FAILS(sw_array_create(runner, SW_U8, 1, 1, &more), SW_ERROR_MEMORY, cause);

    sw_runner *second = NULL;
    FAILS(sw_runner_create(&(sw_runner_options){.host_memory = MIB}, &second), SW_ERROR_CONFLICT,
          "host_memory");
    FAILS(sw_runner_create(&(sw_runner_options){.disk_folder = "/"}, &second), SW_ERROR_CONFLICT,
          "disk_folder");
}
END_TEST

TEST_WITH(bad_limits_are_refused_up_front, TEST_FRESH, 1)
{
    const char *folder = disk_folder();
    FAILS(sw_runner_create(&(sw_runner_options){.disk_folder = folder, .disk_space = SIZE_MAX}, &runner),
          SW_ERROR_MEMORY, "are free");
    FAILS(sw_runner_create(&(sw_runner_options){.disk_folder = folder, .disk_space = MIB}, &runner),
          SW_ERROR_ARGUMENT, "disk_space is 1048576 bytes, but must be at least");
    ck_assert_int_eq(rmdir(folder), 0);
    FAILS(sw_runner_create(&(sw_runner_options){.disk_folder = folder}, &runner), SW_ERROR_IO,
          "No such file");
    FAILS(sw_runner_create(&(sw_runner_options){.disk_folder = scratch_file("plain", "")}, &runner),
          SW_ERROR_IO, "cannot write");
    FAILS(sw_runner_create(&(sw_runner_options){.disk_space = 64 * MIB}, &runner), SW_ERROR_ARGUMENT,
          "needs a disk_folder");
    FAILS(sw_runner_create(&(sw_runner_options){.gpu_memory = 1}, &runner), SW_ERROR_ARGUMENT,
          "gpu_memory is 1");
    static const char *const sizes[] = {"lots",     "-1G", "1.5G", "8Q", "8GiBs", "99999999999999999999",
                                        "99999999T"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        setenv("SW_HOST_MEMORY", sizes[i], 1);
        FAILS(sw_runner_create(NULL, &runner), SW_ERROR_ARGUMENT, "not a size");
    }
}
END_TEST
