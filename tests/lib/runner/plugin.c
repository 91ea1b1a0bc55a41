/* A plugin for plugin_host.c. It leaves a live runner behind, with pending work that points into the plugin
 * in the one way that it is told. */
#include "tests/lib/runner/require.h"

#include <string.h>

SW_KERNEL(set_all, (SW_INOUT(int32_t, x)), { x[i] = 7; });

static int32_t own_item;

static int set_first(const sw_task_context *context)
{
    *(int32_t *)context->arrays[0].data = 7;
    return 0;
}

/* The work waits behind an acquire, which the host releases once it has closed the plugin. */
__attribute__((visibility("default"))) void leave_work(const char *way, int32_t *item, sw_array **array);

void leave_work(const char *way, int32_t *item, sw_array **array)
{
    sw_runner *runner = NULL;
    sw_queue *queue = NULL;
    void *held = NULL;
    OK(sw_runner_create(NULL, &runner));
    OK(sw_profile_start(NULL));
    OK(sw_queue_create(runner, NULL, &queue));
    OK(sw_array_wrap(runner, strcmp(way, "memory") == 0 ? &own_item : item, SW_I32, 1, 1, array));
    OK(sw_array_acquire(*array, SW_READ, &held, NULL));
    if (strcmp(way, "kernel") == 0)
        OK(sw_for(queue, &set_all, 1, SW_ARGS(*array)));
    else if (strcmp(way, "callback") == 0)
        OK(sw_submit_callback(queue, set_first, NULL, &(sw_use){.array = *array, .access = SW_READ_WRITE},
                              1));
    else
        OK(sw_fill(strcmp(way, "name") == 0 ? SW_NAMED(queue, "named") : queue, *array, &(int32_t){7}));
}
