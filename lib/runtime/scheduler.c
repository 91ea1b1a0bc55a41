#include "lib/runtime/scheduler.h"

#include "lib/runtime/error.h"

#include <starweave/runner.h>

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

sw_status sw_scheduler_check(const struct starpu_sched_policy *scheduler, int teams, int gpus)
{
    (void)teams;
    const char *reason = NULL;
    if (gpus > 0 && is(scheduler, "modular-gemm"))
        reason = "it is made for matrix products, and never finishes other graphs that mix CPU and GPU tasks";
    else if (gpus > 0 && is(scheduler, "modular-ws"))
        reason = "it aborts when a task cannot run on the worker that it picks";
    if (!reason)
        return SW_OK;
    return SW_FAIL(SW_ERROR_UNAVAILABLE, "sw_runner_create: StarPU cannot run scheduler %s with a GPU: %s",
                   scheduler->policy_name, reason);
}

bool sw_scheduler_steals(const struct starpu_sched_policy *scheduler)
{
    return is(scheduler, "ws") || is(scheduler, "lws") || is(scheduler, "modular-ws");
}
