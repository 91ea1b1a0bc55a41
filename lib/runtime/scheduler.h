/* StarPU's built-in schedulers: finding one by name, and what each needs from us. */
#ifndef SW_RUNTIME_SCHEDULER_H
#define SW_RUNTIME_SCHEDULER_H

#include <starpu.h>
#include <starweave/status.h>

/* `name`, or else STARPU_SCHED, or else the default. StarPU itself only warns of an unknown name. */
sw_status sw_scheduler_find(const char *name, struct starpu_sched_policy **scheduler);

/* Refuses a scheduler that StarPU cannot run on these workers. */
sw_status sw_scheduler_check(const struct starpu_sched_policy *scheduler, int teams, int gpus);

/* Whether idle workers search the others' queues. */
bool sw_scheduler_steals(const struct starpu_sched_policy *scheduler);

#endif
