/* From policy and device names to the workers that may run an operation. */
#include "lib/placement/engine.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

sw_engine sw_the_engine;

static const char *const policy_names[] = {[SW_POLICY_DEFAULT] = "default",
                                           [SW_POLICY_AUTO] = "auto",
                                           [SW_POLICY_SEQUENTIAL] = "sequential",
                                           [SW_POLICY_THREADS] = "threads",
                                           [SW_POLICY_CUDA] = "cuda"};

const char *sw_policy_name(sw_policy policy)
{
    return (unsigned)policy <= SW_POLICY_CUDA ? policy_names[policy] : "unknown";
}

sw_status sw_policy_parse(const char *name, sw_policy *policy)
{
    SW_REQUIRE(name);
    SW_REQUIRE(policy);
    for (sw_policy known = SW_POLICY_AUTO; known <= SW_POLICY_CUDA; known++) {
        if (strcasecmp(name, policy_names[known]) == 0) {
            *policy = known;
            return SW_OK;
        }
    }
    if (strcasecmp(name, "hip") == 0 || strcasecmp(name, "sycl") == 0)
        return SW_FAIL(SW_ERROR_UNAVAILABLE,
                       "policy %s is not in this build; use auto, sequential, threads or cuda", name);
    return SW_FAIL(SW_ERROR_ARGUMENT, "unknown policy \"%s\"; use auto, sequential, threads or cuda", name);
}

static sw_status choose_device(const char *function, const char *device, int number[SW_SIDE_COUNT])
{
    const sw_side side = strncmp(device, "cpu:", strlen("cpu:")) == 0 ? SW_SIDE_CPU : SW_SIDE_GPU;
    const bool prefixed = side == SW_SIDE_CPU || strncmp(device, "cuda:", strlen("cuda:")) == 0;
    const char *digits = prefixed ? strchr(device, ':') + 1 : device;
    char *end = NULL;
    const long value = strtol(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || *end)
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s: unknown device \"%s\"; use cuda:N for a GPU or cpu:N for a team", function,
                       device);
    if (value > INT_MAX || !sw_worker_find(side, (int)value))
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: there is no device %s; this process has %d %s", function,
                       device, side == SW_SIDE_CPU ? sw_the_engine.team_count : sw_the_engine.gpu_count,
                       side == SW_SIDE_CPU ? "CPU teams" : "GPUs");
    number[side] = (int)value;
    return SW_OK;
}

sw_status sw_placement_choose(const char *function, sw_policy policy, const char *device,
                              int number[SW_SIDE_COUNT], sw_placement *placement)
{
    if (policy < SW_POLICY_AUTO || policy > SW_POLICY_CUDA)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: unknown policy %d", function, (int)policy);
    if (policy == SW_POLICY_CUDA && !sw_worker_find(SW_SIDE_GPU, -1))
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: policy cuda needs a GPU, but %s", function,
                       sw_the_engine.no_gpu_reason);
    if (device)
        SW_TRY(choose_device(function, device, number));

    const bool sequential = policy == SW_POLICY_SEQUENTIAL;
    *placement = (sw_placement){
        .allowed = {policy != SW_POLICY_CUDA, (policy == SW_POLICY_CUDA || policy == SW_POLICY_AUTO) &&
                                                  sw_worker_find(SW_SIDE_GPU, -1)},
        .number = {sequential && number[SW_SIDE_CPU] < 0 ? 0 : number[SW_SIDE_CPU], number[SW_SIDE_GPU]},
        .threads = sequential,
        .admits_gpus = policy == SW_POLICY_CUDA || policy == SW_POLICY_AUTO};
    return SW_OK;
}

/* The dmda schedulers add the transfer time of a task for a specific worker to that worker's backlog, and
 * take it off only for tasks from their own queues, so the worker would look busy for ever. No hook corrects
 * a backlog, but they do take off the predicted run time. */
static void on_bound_task_popped(void *argument)
{
    struct starpu_task *task = argument;
    if (task->predicted_transfer > 0) {
        task->predicted += task->predicted_transfer;
        task->predicted_transfer = 0;
    }
}

/* A task that only one worker can run goes straight to it, and so does one that the scheduler mishandles.
 * `workerids` would leave the choice to the scheduler, but it hangs most of the modular ones. */
void sw_placement_restrict(struct starpu_task *task, const sw_job *job)
{
    static unsigned round_robin;
    unsigned suited[STARPU_NMAXWORKERS];
    unsigned count = 0;
    task->where = 0;
    for (unsigned id = 0; id < sw_worker_count; id++) {
        if (sw_job_suits(job, &sw_workers[id])) {
            suited[count++] = id;
            task->where |= sw_workers[id].side == SW_SIDE_CPU ? (int32_t)STARPU_CPU : sw_gpu_driver.where;
        }
    }
    const bool mishandled =
        sw_the_engine.bypass == SW_BYPASS_RESTRICTED
            ? count < sw_worker_count
            : sw_the_engine.bypass == SW_BYPASS_GPU_ONLY && task->where == sw_gpu_driver.where;
    if (count == 1 || (count > 1 && mishandled)) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = suited[round_robin++ % count];
        task->prologue_callback_pop_func = on_bound_task_popped;
        task->prologue_callback_pop_arg = task;
    }
}
