/* StarPU's built-in schedulers: finding one by name, and what each needs from us. */
#include "lib/placement/engine.h"

static const char default_scheduler[] = "dmdas";

static struct starpu_sched_policy *built_in(size_t index)
{
    struct starpu_sched_policy **all = starpu_sched_get_predefined_policies();
    for (size_t i = 0; i < index; i++)
        if (!all[i])
            return NULL;
    return all[index];
}

const char *sw_scheduler_name(size_t index)
{
    const struct starpu_sched_policy *scheduler = built_in(index);
    return scheduler ? scheduler->policy_name : NULL;
}

const char *sw_scheduler_description(size_t index)
{
    const struct starpu_sched_policy *scheduler = built_in(index);
    return scheduler ? scheduler->policy_description : NULL;
}

sw_status sw_scheduler_find(const char *name, struct starpu_sched_policy **scheduler)
{
    const char *origin = "";
    if (!name) {
        name = getenv("STARPU_SCHED");
        origin = " in STARPU_SCHED";
        if (!name || !*name)
            name = default_scheduler;
    }
    for (size_t i = 0; (*scheduler = built_in(i)); i++)
        if (strcmp((*scheduler)->policy_name, name) == 0)
            return SW_OK;
    return SW_FAIL(
        SW_ERROR_ARGUMENT,
        "sw_runner_create: unknown scheduler \"%s\"%s; try eager, lws or dmdas, or see the list in "
        "`starweave info`",
        name, origin);
}

static bool is(const struct starpu_sched_policy *scheduler, const char *name)
{
    return strcmp(scheduler->policy_name, name) == 0;
}

sw_bypass sw_scheduler_bypass(const struct starpu_sched_policy *scheduler)
{
    // Its search for a worker that can run a task races with other threads' searches, and then aborts.
    if (is(scheduler, "modular-ws"))
        return SW_BYPASS_RESTRICTED;
    // It gives a GPU nothing but matrix products, so any other GPU-only task would wait for ever.
    if (is(scheduler, "modular-gemm"))
        return SW_BYPASS_GPU_ONLY;
    // Every idle CPU worker would lock the GPU's queue and search it, in vain, starving the GPU's driver.
    return is(scheduler, "ws") || is(scheduler, "lws") ? SW_BYPASS_GPU_ONLY : SW_BYPASS_NONE;
}
