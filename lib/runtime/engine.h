/* The engine is what all runners share: StarPU, its workers and its scheduler. */
#ifndef SW_RUNTIME_ENGINE_H
#define SW_RUNTIME_ENGINE_H

#include "lib/runtime/scheduler.h"
#include "lib/runtime/share.h"

#include <starweave/runner.h>

typedef struct sw_engine {
    const struct starpu_sched_policy *scheduler;
    sw_bypass bypass;
    bool attached; /* StarPU was running already, and belongs to the application */
    bool synchronous;
    int team_size; /* as the first runner asked */
    int reserved_cores;
    int core_count;
    int spare_processor; /* see sw_layout */
    int team_count;
    int gpu_count;
    const char *no_gpu_reason; /* if that is 0 */
} sw_engine;

/* Constant while any runner lives. */
extern sw_engine sw_the_engine;

/* Starts the engine for the first runner, and checks a later one's options against it. Only a first
 * runner may have a share. */
sw_status sw_engine_retain(const sw_runner_options *options, const sw_share *share);

/* The last release writes the SW_TRACE file. A failure of that is returned only if it `reports`. */
sw_status sw_engine_release(bool reports);

#endif
