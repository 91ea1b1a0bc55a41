#include "lib/runner/lifetime.h"

#include "codelets/base/fp_environment.h"
#include "codelets/base/isa.h"
#include "codelets/starpu/job.h"
#include "lib/base/c_locale.h"
#include "lib/base/closed.h"
#include "lib/base/error.h"
#include "lib/base/threads.h"
#include "lib/jit/background.h"
#include "lib/placement/engine.h"
#include "lib/profile/recorder.h"
#include "lib/runner/startup.h"
#include "lib/runtime/callback.h"
#include "lib/runtime/caller.h"
#include "lib/runtime/caller_pool.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/lookahead.h"
#include "lib/runtime/memory_limits.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int runners;
static atomic_int claims; /* runners, and calls that may hold the lock */
static sw_layout layout;
static sw_gpus gpus;

static sw_status choose_vector_level(void)
{
    const char *name = sw_variable("SW_ISA");
    sw_isa_level = sw_isa_supported();
    if (!name)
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

static sw_status choose_fusion_mode(void)
{
    static const char *const names[] = {
        [SW_FUSE_NEVER] = "0", [SW_FUSE_WHERE_FASTER] = "1", [SW_FUSE_ALWAYS] = "always"};
    const char *name = sw_variable("SW_FUSE");
    for (sw_fusion_mode mode = SW_FUSE_NEVER; mode <= SW_FUSE_ALWAYS; mode++) {
        if (name ? strcmp(name, names[mode]) == 0 : mode == SW_FUSE_WHERE_FASTER) {
            sw_fusing = mode;
            return SW_OK;
        }
    }
    return SW_FAIL(SW_ERROR_ARGUMENT, "sw_runner_create: SW_FUSE is \"%s\", not 0, 1 or always", name);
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
    return sw_limits_check_conflicts(options, owner);
}

static void stop(void)
{
    sw_background_stop();
    sw_callbacks_stop();
    sw_caller_stop();
    sw_lookahead_stop();
    sw_idle_stop();
    sw_scratch_teardown();
    sw_workers_teardown();
    if (!sw_the_engine.attached) {
        starpu_task_wait_for_all();
        sw_buffer_wait_for_none();
    }
    // Some schedulers write what they have learnt to a file.
    locale_t locale = sw_c_locale_enter();
    starpu_shutdown();
    sw_c_locale_leave(locale);
    sw_limits_clear();
}

static void describe(const sw_runner_options *options, bool attached)
{
    static const struct starpu_sched_policy nameless = {.policy_name = "custom"};
    const struct starpu_sched_policy *scheduler = starpu_sched_get_sched_policy();
    if (!scheduler || !scheduler->policy_name)
        scheduler = &nameless;
    const char *synchronous = getenv("SW_SYNCHRONOUS");
    int gpu_count = 0;
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        gpu_count += sw_node_is_gpu(node);
    sw_the_engine =
        (sw_engine){.scheduler = scheduler,
                    .bypass = sw_scheduler_bypass(scheduler),
                    .attached = attached,
                    .synchronous = synchronous && strcmp(synchronous, "1") == 0,
                    .team_size = attached ? 1 : options->team_size,
                    .reserved_cores = attached ? 0 : options->reserved_cores,
                    .core_count = attached ? (int)starpu_worker_get_count() : layout.core_count,
                    .spare_processor = attached ? -1 : layout.spare_processor,
                    .team_count = (int)starpu_cpu_worker_get_count(),
                    .gpu_count = gpu_count,
                    .no_gpu_reason = attached ? "the application's StarPU drives none" : gpus.reason};
}

static sw_status start(const sw_runner_options *options, const sw_share *share)
{
    SW_TRY(choose_vector_level());
    SW_TRY(choose_fusion_mode());
    sw_background_start();
    const bool attached = starpu_is_initialized();
    sw_status status = attached ? SW_OK : sw_startup_starpu(options, share, &layout, &gpus);
    if (attached && starpu_init(NULL) != 0) // this only takes a reference
        status = SW_FAIL(SW_ERROR_UNAVAILABLE, "sw_runner_create: cannot join the running StarPU");
    if (status != SW_OK) {
        sw_limits_clear();
        return status;
    }

    describe(options, attached);
    sw_buffer_setup();
    sw_job_codelet_setup();
    if (!sw_workers_setup(attached ? NULL : layout.teams))
        status = SW_FAIL(SW_ERROR_DEVICE, "sw_runner_create: %s cannot allocate pinned memory", sw_gpu.name);
    sw_threads_note_signals();
    sw_caller_setup(attached || share ? 0 : CPU_COUNT(&layout.allowed));
    if (status == SW_OK)
        status = sw_limits_open_disk();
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

sw_status sw_engine_retain(const sw_runner_options *options, const sw_share *share)
{
    claims++;
    SW_DEFAULT_FP_ENVIRONMENT();
    pthread_mutex_lock(&lock);
    sw_status status = SW_OK;
    if (share && starpu_is_initialized())
        status =
            SW_FAIL(SW_ERROR_CONFLICT, "sw_mpi_runner_create: StarPU is running already, on the cores and "
                                       "GPUs that it was given; make further runners with sw_runner_create");
    else
        status = runners ? check_conflicts(options) : start(options, share);
    runners += status == SW_OK;
    pthread_mutex_unlock(&lock);
    claims -= status != SW_OK;
    return status;
}

sw_status sw_engine_release(bool reports)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_status status = SW_OK;
    pthread_mutex_lock(&lock);
    if (--runners == 0) {
        status = sw_observation_stop(reports);
        stop();
    }
    pthread_mutex_unlock(&lock);
    claims--;
    return status;
}

bool sw_engine_retain_if_on_gpus(void)
{
    // Another thread may be starting or stopping the engine. A signal's handler may have interrupted this one
    // at it.
    const time_t most_seconds = 10;
    if (pthread_mutex_timedlock(&lock, &(struct timespec){.tv_sec = time(NULL) + most_seconds}) != 0)
        return false;
    const bool retains = runners > 0 && sw_the_engine.gpu_count > 0 && !sw_the_engine.attached;
    runners += retains;
    pthread_mutex_unlock(&lock);
    return retains;
}

static _Thread_local bool forks_with_starpu;

static void before_fork(void)
{
    sw_caller_pool_before_fork();
    forks_with_starpu = sw_the_phase == SW_PHASE_OPEN && claims == 0 && starpu_is_initialized();
}

static void in_child(void)
{
    sw_caller_pool_in_child();
    if (claims > 0 || forks_with_starpu)
        sw_the_phase = SW_PHASE_FORKED;
}

/* The application may run StarPU, and fork, before its first call of this library. */
__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(before_fork, NULL, in_child);
}
