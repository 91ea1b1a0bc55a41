/* lifetimes SCENARIO: what needs a process of its own, because it starts or stops MPI or the workers. */
#include <glob.h>
#include <sched.h>
#include <starweave.h>
#include <starweave/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef SW_WITH_STARPU_MPI
#include <starpu_mpi.h>
#endif

static int rank;
static int ranks;

#define EXPECT(condition) expect(condition, #condition)

static void expect(bool holds, const char *text)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d: expected %s; the last error is \"%s\"\n", rank, text, sw_last_error());
    exit(EXIT_FAILURE);
}

static void start_mpi(int level)
{
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

static sw_status count_ranks(sw_runner *runner, sw_mpi_comm *comm)
{
    static int32_t count;
    count = 1;
    sw_queue *queue = NULL;
    sw_array *array = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, &count, SW_I32, 1, 1, &array));
    SW_TRY(sw_mpi_all_reduce(queue, comm, array, array, SW_SUM));
    SW_TRY(sw_queue_destroy(queue));
    SW_TRY(sw_array_destroy(array));
    EXPECT(count == ranks);
    return SW_OK;
}

static void without_threads(void)
{
    sw_runner *runner = NULL;
    EXPECT(sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &runner) == SW_ERROR_STATE);
    start_mpi(MPI_THREAD_SINGLE);
    int level = 0;
    MPI_Query_thread(&level);
    EXPECT(level == MPI_THREAD_MULTIPLE ||
           sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &runner) == SW_ERROR_UNAVAILABLE);
    MPI_Finalize();
    EXPECT(sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &runner) == SW_ERROR_STATE);
}

/* One rank cannot start; then all do, twice; then rank 0 finalizes MPI with everything alive. */
static void restarts(void)
{
    start_mpi(MPI_THREAD_MULTIPLE);
    sw_runner *runner = NULL;
    sw_mpi_comm *comm = NULL;
    const sw_runner_options options = {.scheduler = rank == 1 ? "nonsense" : NULL};
    EXPECT(sw_mpi_runner_create(MPI_COMM_WORLD, &options, &runner) ==
           (rank == 1 ? SW_ERROR_ARGUMENT : SW_ERROR_PEER));
    EXPECT(!runner && strstr(sw_last_error(), "nonsense"));
    for (int round = 0; round < 2; round++) {
        EXPECT(sw_runner_destroy(runner) == SW_OK);
        EXPECT(sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &runner) == SW_OK);
        EXPECT(sw_mpi_comm_create(runner, MPI_COMM_WORLD, NULL, &comm) == SW_OK);
        EXPECT(count_ranks(runner, comm) == SW_OK);
    }
    sw_mpi_comm *newer = NULL;
    EXPECT(sw_mpi_comm_create(runner, MPI_COMM_WORLD, NULL, &newer) == SW_OK);
    EXPECT(rank == 0 || count_ranks(runner, comm) == SW_ERROR_PEER);
    MPI_Finalize();
    EXPECT(rank > 0 || count_ranks(runner, comm) == SW_ERROR_STATE);
    EXPECT(sw_runner_destroy(runner) == SW_OK);
}

#ifdef SW_WITH_STARPU_MPI
static void inside_starpu_mpi(void)
{
    start_mpi(MPI_THREAD_MULTIPLE);
    EXPECT(starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL) == 0);
    int got = -1;
    starpu_data_handle_t in = NULL;
    starpu_data_handle_t out = NULL;
    starpu_variable_data_register(&in, STARPU_MAIN_RAM, (uintptr_t)&got, sizeof got);
    starpu_variable_data_register(&out, STARPU_MAIN_RAM, (uintptr_t)&rank, sizeof rank);
    EXPECT(starpu_mpi_irecv_detached(in, rank ^ 1, 0, MPI_COMM_WORLD, NULL, NULL) == 0);

    sw_runner *runner = NULL;
    sw_mpi_comm *comm = NULL;
    const sw_mpi_comm_options options = {.starpu_mpi_is_running = true};
    EXPECT(sw_runner_create(NULL, &runner) == SW_OK);
    EXPECT(sw_mpi_comm_create(runner, MPI_COMM_WORLD, &options, &comm) == SW_OK);
    EXPECT(count_ranks(runner, comm) == SW_OK);
    EXPECT(sw_runner_destroy(runner) == SW_OK);

    EXPECT(starpu_mpi_send(out, rank ^ 1, 0, MPI_COMM_WORLD) == 0);
    starpu_data_unregister(in);
    starpu_data_unregister(out);
    EXPECT(got == (rank ^ 1));
    starpu_mpi_shutdown();
    MPI_Finalize();
}
#endif

/* Notes the processors that any of this process's threads is bound to alone. */
static void find_bound_threads(int *used)
{
    glob_t threads = {0};
    EXPECT(glob("/proc/self/task/*", 0, NULL, &threads) == 0);
    for (size_t t = 0; t < threads.gl_pathc; t++) {
        const pid_t thread = (pid_t)strtol(strrchr(threads.gl_pathv[t], '/') + 1, NULL, 10);
        cpu_set_t binding;
        if (sched_getaffinity(thread, sizeof binding, &binding) == 0 && CPU_COUNT(&binding) == 1)
            for (int processor = 0; processor < CPU_SETSIZE; processor++)
                used[processor] |= CPU_ISSET(processor, &binding) != 0;
    }
    globfree(&threads);
}

/* For ranks that the launcher has not bound. */
static void shares(void)
{
    start_mpi(MPI_THREAD_MULTIPLE);
    sw_runner *runner = NULL;
    sw_mpi_comm *comm = NULL;
    sw_runner_info whole = {0};
    sw_runner_info part = {0};
    const sw_runner_options options = {.team_size = 1};
    EXPECT(sw_runner_create(&options, &runner) == SW_OK && sw_runner_get_info(runner, &whole) == SW_OK);
    EXPECT(sw_runner_destroy(runner) == SW_OK);
    EXPECT(sw_mpi_runner_create(MPI_COMM_WORLD, &options, &runner) == SW_OK);
    EXPECT(sw_mpi_comm_create(runner, MPI_COMM_WORLD, NULL, &comm) == SW_OK);
    EXPECT(sw_runner_get_info(runner, &part) == SW_OK && count_ranks(runner, comm) == SW_OK);

    int totals[] = {part.core_count, part.gpu_count};
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT(totals[0] == (whole.core_count > ranks ? whole.core_count : ranks));
    EXPECT(totals[1] == (whole.gpu_count > ranks || whole.gpu_count == 0 ? whole.gpu_count : ranks));
    int used[CPU_SETSIZE] = {0};
    find_bound_threads(used);
    MPI_Allreduce(MPI_IN_PLACE, used, CPU_SETSIZE, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    int cores = 0;
    for (int processor = 0; processor < CPU_SETSIZE; processor++) {
        EXPECT(used[processor] <= (ranks + whole.core_count - 1) / whole.core_count);
        cores += used[processor] > 0;
    }
    EXPECT(cores == whole.core_count);
    EXPECT(sw_runner_destroy(runner) == SW_OK);
    MPI_Finalize();
}

static _Thread_local int32_t is_main_thread;

SW_KERNEL(count_on_main_thread, (SW_REDUCE(int32_t, count, SW_SUM), SW_IN(int32_t, ones)),
          { count += ones[i] * is_main_thread; });

/* For one rank, with so few OpenMP threads of its own that a wait cannot run the whole batch. */
static void helps_its_team(void)
{
    enum {
        LENGTH = 200000
    };
    start_mpi(MPI_THREAD_MULTIPLE);
    is_main_thread = 1;
    sw_runner *runner = NULL;
    sw_runner_info info = {0};
    sw_queue *queue = NULL;
    sw_array *ones = NULL;
    sw_array *count = NULL;
    EXPECT(sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &runner) == SW_OK);
    EXPECT(sw_runner_get_info(runner, &info) == SW_OK);
    EXPECT(sw_queue_create(runner, &(sw_queue_options){.policy = SW_POLICY_THREADS}, &queue) == SW_OK);
    EXPECT(sw_array_create(runner, SW_I32, 1, LENGTH, &ones) == SW_OK);
    EXPECT(sw_array_create(runner, SW_I32, 1, 1, &count) == SW_OK);
    EXPECT(sw_fill(queue, ones, &is_main_thread) == SW_OK);
    const bool lends = info.core_count - info.gpu_count > 1;
    int32_t helped = 0;
    for (int round = 0; round < 100000 && lends && !helped; round++) {
        EXPECT(sw_for_each(queue, &count_on_main_thread, ones, SW_ARGS(count, ones)) == SW_OK);
        EXPECT(sw_array_read(count, 0, 1, &helped) == SW_OK);
    }
    EXPECT(helped > 0 || !lends);
    EXPECT(sw_runner_destroy(runner) == SW_OK);
    MPI_Finalize();
}

static sw_runner *left_runner;
static int32_t left_count = 1;

static void clean_up(void)
{
    const bool is_clean = sw_runner_destroy(left_runner) == SW_OK && left_count == ranks;
    MPI_Finalize();
    if (!is_clean)
        _exit(EXIT_FAILURE);
}

static void submit_sum(sw_mpi_comm *comm)
{
    sw_queue *queue = NULL;
    sw_array *array = NULL;
    EXPECT(sw_queue_create(left_runner, NULL, &queue) == SW_OK);
    EXPECT(sw_array_wrap(left_runner, &left_count, SW_I32, 1, 1, &array) == SW_OK);
    EXPECT(sw_fill(queue, array, &(int32_t){1}) == SW_OK);
    EXPECT(sw_mpi_all_reduce(queue, comm, array, array, SW_SUM) == SW_OK);
}

static sw_mpi_comm *join(void)
{
    sw_mpi_comm *comm = NULL;
    start_mpi(MPI_THREAD_MULTIPLE);
    EXPECT(sw_mpi_runner_create(MPI_COMM_WORLD, NULL, &left_runner) == SW_OK);
    EXPECT(sw_mpi_comm_create(left_runner, MPI_COMM_WORLD, NULL, &comm) == SW_OK);
    return comm;
}

/* The handler runs after CUDA's own, and messages are pending when the program ends. */
static void cleans_up_at_exit(void)
{
    EXPECT(atexit(clean_up) == 0);
    submit_sum(join());
}

/* Rank 0 fails with a message pending that no rank will match. The job must end all the same. */
static void fails_with_a_message_pending(void)
{
    EXPECT(atexit(clean_up) == 0);
    sw_mpi_comm *comm = join();
    if (rank == 0) {
        submit_sum(comm);
        exit(EXIT_FAILURE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* With two ranks and two GPUs, in exclusive-process mode. GPU 1 is beside the first core. */
static void own_gpus(void)
{
    submit_sum(join());
    sw_runner_info info;
    void *pinned = NULL;
    int device = -1;
    EXPECT(sw_runner_get_info(left_runner, &info) == SW_OK && info.gpu_count == 1);
    EXPECT(sw_memory_allocate(SW_MEMORY_PINNED, 0, 1, &pinned) == SW_OK && sw_memory_free(pinned) == SW_OK);
    EXPECT(sw_device_get_current(&device) == SW_OK);
    EXPECT(device == (rank ^ 1));
    clean_up();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"without-threads", without_threads},
                     {"restarts", restarts},
#ifdef SW_WITH_STARPU_MPI
                     {"inside-starpu-mpi", inside_starpu_mpi},
#endif
                     {"shares", shares},
                     {"helps-its-team", helps_its_team},
                     {"cleans-up-at-exit", cleans_up_at_exit},
                     {"fails-with-a-message-pending", fails_with_a_message_pending},
                     {"own-gpus", own_gpus}};
    for (size_t s = 0; argc == 2 && s < sizeof scenarios / sizeof *scenarios; s++) {
        if (strcmp(argv[1], scenarios[s].name) == 0) {
            scenarios[s].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
