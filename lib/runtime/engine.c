#include "lib/runtime/engine.h"

#include "codelets/core/buffer.h"
#include "codelets/core/isa.h"
#include "codelets/core/workers.h"
#include "lib/profile/lifetime.h"
#include "lib/runtime/error.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/scheduler.h"
#include "lib/runtime/scratch.h"
#include "lib/runtime/startup.h"

#include <pthread.h>

sw_engine sw_the_engine;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int runners;
static sw_layout layout;

static sw_status choose_vector_level(void)
{
    const char *name = getenv("SW_ISA");
    sw_isa_level = sw_isa_supported();
    if (!name || !*name)
        return SW_OK;
    for (sw_isa level = 0; level < SW_ISA_COUNT; level++) {
        if (strcmp(name, sw_isa_name(level)) != 0)
            continue;
        if (level > sw_isa_level)
            return SW_FAIL(SW_ERROR_UNAVAILABLE,
                           "sw_runner_create: SW_ISA is %s, but this processor stops at %s", name,
                           sw_isa_name(sw_isa_level));
        sw_isa_level = level;
        return SW_OK;
    }
    return SW_FAIL(SW_ERROR_ARGUMENT, "sw_runner_create: SW_ISA is \"%s\", not portable, avx2 or avx512",
                   name);
}

static sw_status start_starpu(const sw_runner_options *options)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    SW_TRY(sw_scheduler_find(options->scheduler, &conf.sched_policy));

    // STARPU_NCPU and STARPU_RESERVE_NCPU count cores, which here are not workers.
    const sw_layout_request request = {.team_size = options->team_size,
                                       .reserved_cores = options->reserved_cores ? options->reserved_cores
                                                                                 : conf.reserve_ncpus,
                                       .most_team_cores = conf.ncpus < 0    ? 0
                                                          : conf.ncpus == 0 ? 1
                                                                            : conf.ncpus,
                                       .gpus = sw_startup_count_gpus(&conf)};
    SW_TRY(sw_layout_plan(&layout, &request));
    SW_TRY(sw_scheduler_check(conf.sched_policy, layout.team_count, request.gpus));

    conf.precedence_over_environment_variables = 1;
    conf.ncpus = layout.team_count;
    conf.reserve_ncpus = -1;
    conf.ncuda = request.gpus;
    conf.nopencl = conf.nhip = 0;
    conf.catch_signals = starpu_getenv_number_default("STARPU_CATCH_SIGNALS", 0);
    conf.use_explicit_workers_bindid = 1;
    memcpy(conf.workers_bindid, layout.bindings, sizeof conf.workers_bindid);
    // Unless it is told which GPUs to use, StarPU also picks their drivers' cores, which may be a leader's.
    conf.use_explicit_workers_cuda_gpuid = 1;
    for (int gpu = 0; gpu < request.gpus; gpu++)
        conf.workers_cuda_gpuid[gpu] = gpu;
    return sw_startup_starpu(&conf, &layout);
}

static sw_status check_conflicts(const sw_runner_options *options)
{
    const sw_engine *engine = &sw_the_engine;
    const char *owner = engine->attached ? "the application's StarPU" : "a live runner";
    if (options->scheduler && strcmp(options->scheduler, engine->scheduler->policy_name) != 0) {
        struct starpu_sched_policy *known = NULL;
        SW_TRY(sw_scheduler_find(options->scheduler, &known));
        return SW_FAIL(SW_ERROR_CONFLICT, "sw_runner_create: scheduler %s was asked for, but %s has set %s",
                       options->scheduler, owner, engine->scheduler->policy_name);
    }
    if (options->team_size && options->team_size != engine->team_size)
        return SW_FAIL(SW_ERROR_CONFLICT, "sw_runner_create: team_size %d was asked for, but %s has set %d",
                       options->team_size, owner, engine->team_size);
    if (options->reserved_cores && options->reserved_cores != engine->reserved_cores)
        return SW_FAIL(SW_ERROR_CONFLICT,
                       "sw_runner_create: reserved_cores %d was asked for, but %s has set %d",
                       options->reserved_cores, owner, engine->reserved_cores);
    return SW_OK;
}

static void stop(void)
{
    sw_idle_stop();
    sw_scratch_teardown();
    sw_workers_teardown();
    if (!sw_the_engine.attached)
        starpu_task_wait_for_all();
    starpu_shutdown();
}

static void describe(const sw_runner_options *options, bool attached)
{
    const struct starpu_sched_policy *scheduler = starpu_sched_get_sched_policy();
    const char *synchronous = getenv("SW_SYNCHRONOUS");
    int gpus = 0;
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        gpus += starpu_node_get_kind(node) == STARPU_CUDA_RAM;
    sw_the_engine = (sw_engine){.scheduler = scheduler,
                                .steals = sw_scheduler_steals(scheduler),
                                .attached = attached,
                                .synchronous = synchronous && strcmp(synchronous, "1") == 0,
                                .team_size = attached ? 1 : options->team_size,
                                .reserved_cores = attached ? 0 : options->reserved_cores,
                                .core_count = attached ? (int)starpu_worker_get_count() : layout.core_count,
                                .team_count = (int)starpu_cpu_worker_get_count(),
                                .gpu_count = gpus};
}

static sw_status start(const sw_runner_options *options)
{
    SW_TRY(choose_vector_level());
    const bool attached = starpu_is_initialized();
    if (!attached)
        SW_TRY(start_starpu(options));
    else if (starpu_init(NULL) != 0) // this only takes a reference
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "sw_runner_create: cannot join the running StarPU");

    describe(options, attached);
    sw_buffer_setup();
    sw_status status = SW_OK;
    if (!sw_workers_setup(attached ? NULL : layout.teams))
        status = SW_FAIL(SW_ERROR_DEVICE, "sw_runner_create: CUDA cannot allocate pinned memory");
    if (status == SW_OK)
        status = attached ? check_conflicts(options) : sw_idle_start();
    if (status == SW_OK)
        status = sw_observation_start();
    if (status != SW_OK)
        stop();
    else if (!attached)
        starpu_do_schedule(); // graph_test holds every task back until this is called
    return status;
}

sw_status sw_engine_retain(const sw_runner_options *options)
{
    pthread_mutex_lock(&lock);
    const sw_status status = runners ? check_conflicts(options) : start(options);
    runners += status == SW_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

sw_status sw_engine_release(bool reports)
{
    sw_status status = SW_OK;
    pthread_mutex_lock(&lock);
    if (--runners == 0) {
        status = sw_observation_stop(reports);
        stop();
    }
    pthread_mutex_unlock(&lock);
    return status;
}
