/* The small parts of the private interface. */
#include "lib/private/private.h"

#include "lib/runtime/pending.h"

sw_status sw_private_list_cores(int *processors, int *count)
{
    sw_layout layout;
    hwloc_topology_t topology = NULL;
    SW_TRY(sw_topology_load(&topology));
    const sw_status status =
        sw_layout_plan(&layout, topology, &(sw_layout_request){.team_size = SW_TEAM_ALL_CORES});
    hwloc_topology_destroy(topology);
    SW_TRY(status);
    *count = layout.core_count;
    memcpy(processors, layout.processors, sizeof layout.processors);
    return SW_OK;
}

void sw_private_add_destroy_hook(sw_runner *runner, sw_destroy_hook *hook)
{
    sw_order_lock();
    sw_list_append(&runner->destroy_hooks, &hook->in_runner);
    sw_order_unlock();
}

void sw_private_remove_destroy_hook(sw_destroy_hook *hook)
{
    sw_order_lock();
    sw_list_remove(&hook->in_runner);
    sw_order_unlock();
}
