/* StarPU's built-in schedulers: finding one by name, and what each needs from us. */
#ifndef SW_RUNTIME_SCHEDULER_H
#define SW_RUNTIME_SCHEDULER_H

#include <starpu.h>
#include <starweave/status.h>

/* `name`, or else STARPU_SCHED, or else the default. StarPU itself only warns of an unknown name. */
sw_status sw_scheduler_find(const char *name, struct starpu_sched_policy **scheduler);

/* The tasks that a scheduler mishandles, which are dealt out to their workers in turn instead. */
typedef enum sw_bypass {
    SW_BYPASS_NONE,
    SW_BYPASS_GPU_ONLY,
    SW_BYPASS_RESTRICTED /* any that some worker cannot run */
} sw_bypass;

sw_bypass sw_scheduler_bypass(const struct starpu_sched_policy *scheduler);

#endif
