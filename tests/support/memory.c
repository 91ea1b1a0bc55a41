#include "tests/support/memory.h"

sw_queue *queue_with(sw_policy policy)
{
    sw_queue *made = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.policy = policy}, &made));
    return made;
}

void open_runner(const sw_runner_options *options)
{
    OK(sw_runner_create(options, &runner));
    OK(sw_queue_create(runner, NULL, &queue));
}

uint64_t bytes_moved(const char *from, const char *to)
{
    sw_profile_summary summary;
    OK(sw_profile_get_summary(&summary));
    uint64_t bytes = 0;
    for (size_t i = 0; i < summary.route_count; i++) {
        sw_profile_route route;
        OK(sw_profile_get_route(i, &route));
        if (strncmp(route.from, from, strlen(from)) == 0 && strncmp(route.to, to, strlen(to)) == 0)
            bytes += route.bytes;
    }
    return bytes;
}

sw_memory_kind kind_of(const void *pointer)
{
    sw_pointer_info info;
    OK(sw_pointer_get_info(pointer, &info));
    return info.kind;
}

int32_t *counting(int32_t first, size_t count)
{
    int32_t *items = test_alloc(count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = first + (int32_t)i;
    return items;
}
