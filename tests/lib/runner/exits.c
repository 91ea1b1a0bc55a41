/* exits HANDLER WAY: leaves the process with a live runner, in that way. A handler that cleans up, and prints
 * what it found, is registered `before` the runner is made, `after` it, or `never`. */
#include "tests/lib/runner/require.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ITEMS = 1 << 16,
    STEPS = 200,
    FAILING_STATUS = 3
};

static sw_runner *runner;
static sw_queue *queue;
static sw_array *array;
static int32_t items[ITEMS];
static sem_t started;

static void clean_up(void)
{
    sw_status status = sw_queue_wait(queue);
    status = status == SW_OK ? sw_array_destroy(array) : status;
    status = status == SW_OK ? sw_queue_destroy(queue) : status;
    const sw_status last = sw_runner_destroy(runner);
    if (status == SW_OK && last == SW_OK)
        printf("%d\n", items[ITEMS - 1]);
    else
        puts(sw_status_name(status == SW_OK ? last : status));
}

static void submit_steps(void)
{
    for (int32_t step = 1; step <= STEPS; step++)
        OK(sw_fill(queue, array, &step));
}

static void hold(void)
{
    void *held = NULL;
    OK(sw_array_acquire(array, SW_READ_WRITE, &held, NULL));
}

static void behind_own_acquire(void)
{
    hold();
    submit_steps();
}

static void start_thread(void *(*function)(void *))
{
    pthread_t thread;
    REQUIRE(sem_init(&started, 0, 0) == 0 && pthread_create(&thread, NULL, function, NULL) == 0);
    pthread_detach(thread);
    sem_wait(&started);
}

static void *hold_for_ever(void *unused)
{
    hold();
    sem_post(&started);
    pause();
    return unused;
}

static void behind_another_acquire(void)
{
    start_thread(hold_for_ever);
    submit_steps();
}

static int call_exit(const sw_task_context *context)
{
    (void)context;
    sem_wait(&started);
    exit(EXIT_SUCCESS);
}

static void from_a_callback(void)
{
    REQUIRE(sem_init(&started, 0, 0) == 0);
    OK(sw_submit_callback(queue, call_exit, NULL, NULL, 0));
    submit_steps();
    sem_post(&started);
    pause();
}

static void *submit_and_exit(void *unused)
{
    (void)unused;
    submit_steps();
    exit(EXIT_SUCCESS);
}

static void *work_for_ever(void *unused)
{
    (void)unused;
    sw_queue *own = NULL;
    sw_array *other = NULL;
    OK(sw_queue_create(runner, NULL, &own));
    for (;;) {
        OK(sw_array_create(runner, SW_I32, 1, ITEMS, &other));
        OK(sw_fill(own, other, &(int32_t){1}));
        OK(sw_queue_wait(own));
        OK(sw_array_destroy(other));
        sem_post(&started);
    }
    return NULL;
}

static void from_a_thread(void)
{
    start_thread(submit_and_exit);
}

static void beside_a_busy_thread(void)
{
    start_thread(work_for_ever);
    submit_steps();
}

static void with_a_failing_status(void)
{
    submit_steps();
    exit(FAILING_STATUS);
}

static int fail(const sw_task_context *context)
{
    (void)context;
    return 1;
}

static void with_an_error(void)
{
    submit_steps();
    OK(sw_submit_callback(queue, fail, NULL, NULL, 0));
}

/* The result must not be brought back to a frame that has ended. */
static void with_wrapped_stack(void)
{
    int32_t local[ITEMS / 16] = {0};
    sw_array *wrapped = NULL;
    size_t length = 0;
    OK(sw_array_wrap(runner, local, SW_I32, 1, ITEMS / 16, &wrapped));
    OK(sw_fill(queue, wrapped, &(int32_t){-1}));
    OK(sw_array_length(wrapped, &length));
}

static void with_resident_memory_freed(void)
{
    void *memory = mmap(NULL, sizeof items, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sw_array *wrapped = NULL;
    OK(sw_array_wrap(runner, memory, SW_I32, 1, ITEMS, &wrapped));
    OK(sw_array_set_resident(wrapped, true));
    OK(sw_fill(queue, wrapped, &(int32_t){1}));
    OK(sw_queue_wait(queue));
    REQUIRE(mprotect(memory, sizeof items, PROT_NONE) == 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"pending", submit_steps},
                {"own-acquire", behind_own_acquire},
                {"other-acquire", behind_another_acquire},
                {"callback", from_a_callback},
                {"thread", from_a_thread},
                {"busy-thread", beside_a_busy_thread},
                {"failing", with_a_failing_status},
                {"error", with_an_error},
                {"stack", with_wrapped_stack},
                {"resident", with_resident_memory_freed}};
    REQUIRE(argc == 3);
    REQUIRE(strcmp(argv[1], "before") != 0 || atexit(clean_up) == 0);
    OK(sw_runner_create(NULL, &runner));
    OK(sw_queue_create(runner, NULL, &queue));
    OK(sw_array_wrap(runner, items, SW_I32, 1, ITEMS, &array));
    REQUIRE(strcmp(argv[1], "after") != 0 || atexit(clean_up) == 0);
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
        if (strcmp(argv[2], ways[way].name) == 0) {
            ways[way].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
