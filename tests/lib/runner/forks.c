/* Forks before, during and after a runner's life. The parent's trace is in the file that the argument names.
 */
#include "tests/lib/runner/require.h"

#include <string.h>
#include <sys/wait.h>

enum {
    ITEMS = 1 << 12,
    STEPS = 50,
    FORKS = 5
};

#define REFUSED(call) require((call) == SW_ERROR_STATE && strstr(sw_last_error(), "forked"), #call)

static sw_runner *runner;
static sw_queue *queue;
static sw_array *array;
static sw_event *event;
static sw_graph *graph;
static int32_t items[ITEMS];

static void open_runner(sw_policy policy)
{
    OK(sw_runner_create(&(sw_runner_options){.policy = policy}, &runner));
    OK(sw_queue_create(runner, NULL, &queue));
    OK(sw_array_wrap(runner, items, SW_I32, 1, ITEMS, &array));
}

static void submit_steps(void)
{
    for (int32_t step = 1; step <= STEPS; step++)
        OK(sw_fill(queue, array, &step));
}

static void close_runner(void)
{
    OK(sw_runner_destroy(runner));
    REQUIRE(items[ITEMS - 1] == STEPS);
    items[ITEMS - 1] = 0;
}

static void use_own_runner(void)
{
    open_runner(SW_POLICY_AUTO);
    submit_steps();
    close_runner();
}

static void use_parents_objects(void)
{
    sw_runner *own = NULL;
    sw_queue *new_queue = NULL;
    sw_array *new_array = NULL;
    sw_graph *new_graph = NULL;
    void *held = NULL;
    size_t length = 0;
    bool complete = false;
    REFUSED(sw_runner_create(NULL, &own));
    REFUSED(sw_queue_create(runner, NULL, &new_queue));
    REFUSED(sw_array_create(runner, SW_I32, 1, 1, &new_array));
    REFUSED(sw_fill(queue, array, items));
    REFUSED(sw_prefetch(queue, array, SW_HOST));
    REFUSED(sw_queue_wait(queue));
    REFUSED(sw_array_acquire(array, SW_READ, &held, NULL));
    REFUSED(sw_array_length(array, &length));
    REFUSED(sw_array_needed_capacity(array, &length));
    REFUSED(sw_array_reserve(array, ITEMS));
    REFUSED(sw_array_set_resident(array, true));
    REFUSED(sw_array_clear_error(array));
    REFUSED(sw_event_record(queue, event));
    REFUSED(sw_queue_wait_event(queue, event));
    REFUSED(sw_event_wait(event));
    REFUSED(sw_event_query(event, &complete));
    REFUSED(sw_graph_begin(queue, &new_graph));
    REFUSED(sw_graph_launch(queue, graph));
    REFUSED(sw_profile_start(NULL));
    REFUSED(sw_trace_stop());
    OK(sw_graph_destroy(graph));
    OK(sw_event_destroy(event));
    OK(sw_array_destroy(array));
    OK(sw_queue_destroy(queue));
    OK(sw_runner_destroy(runner));
}

static void in_child(void (*function)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        function();
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    in_child(use_own_runner);

    REQUIRE(setenv("SW_TRACE", argv[1], 1) == 0);
    open_runner(SW_POLICY_DEFAULT);
    OK(sw_event_create(&event));
    OK(sw_graph_begin(queue, &graph));
    submit_steps();
    OK(sw_graph_end(graph));
    for (int round = 0; round < FORKS; round++) {
        submit_steps();
        OK(sw_event_record(queue, event));
        in_child(use_parents_objects);
    }
    REQUIRE(access(argv[1], F_OK) != 0);
    OK(sw_event_destroy(event));
    close_runner();
    REQUIRE(access(argv[1], F_OK) == 0 && unsetenv("SW_TRACE") == 0);

    in_child(use_own_runner);
    return EXIT_SUCCESS;
}
