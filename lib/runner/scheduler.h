/* StarPU's built-in schedulers: finding one by name, and what each needs from us. */
#ifndef SW_RUNNER_SCHEDULER_H
#define SW_RUNNER_SCHEDULER_H

#include "lib/placement/engine.h"

#include <starweave/status.h>

/* `name`, or else STARPU_SCHED, or else the default. StarPU itself only warns of an unknown name. */
sw_status sw_scheduler_find(const char *name, struct starpu_sched_policy **scheduler);

sw_bypass sw_scheduler_bypass(const struct starpu_sched_policy *scheduler);

#endif
