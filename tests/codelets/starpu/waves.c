/* A recorded group's independent steps on a team. tests/random/replayed_graphs.c checks their results. */
#include "tests/support/harness.h"

#include <unistd.h>

enum {
    BRANCHES = 4,
    MOST_LAUNCHES = 400
};

/* For CPUs only. Its one iteration cannot be shared, and it takes long enough to be worth a wave. */
SW_KERNEL(note_thread, (SW_OUT(int32_t, thread)), {
    usleep(1000);
    thread[i] = gettid();
});

static int32_t first_item(sw_array *array)
{
    void *data = NULL;
    OK(sw_array_acquire(array, SW_READ, &data, NULL));
    const int32_t item = *(const int32_t *)data;
    OK(sw_array_release(array));
    return item;
}

/* Whether the branches of any launch ran on several threads. */
static bool spreads(sw_policy policy, int launches)
{
    sw_queue *cpu = NULL;
    sw_graph *graph = NULL;
    sw_array *threads[BRANCHES];
    OK(sw_queue_create(runner, &(sw_queue_options){.policy = policy, .device = "cpu:0"}, &cpu));
    OK(sw_graph_begin(cpu, &graph));
    for (int branch = 0; branch < BRANCHES; branch++) {
        threads[branch] = new_array(SW_I32, 1, 1);
        OK(sw_for(cpu, &note_thread, 1, SW_ARGS(threads[branch])));
    }
    OK(sw_graph_end(graph));
    for (int launch = 0; launch < launches; launch++) {
        OK(sw_graph_launch(cpu, graph));
        for (int branch = 1; branch < BRANCHES; branch++)
            if (first_item(threads[branch]) != first_item(threads[0]))
                return true;
    }
    return false;
}

TEST_WITH(independent_steps_come_to_run_on_several_threads, TEST_ONCE, 1)
{
    int size = 0;
    OK(sw_runner_team_size(runner, 0, &size));
    if (size < 2)
        SKIP("the team has one thread");
    ck_assert(spreads(SW_POLICY_THREADS, MOST_LAUNCHES));
}

TEST_WITH(a_sequential_queue_keeps_them_on_one, TEST_ONCE, 1)
{
    ck_assert(!spreads(SW_POLICY_SEQUENTIAL, 8));
}
