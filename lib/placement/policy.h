/* From policy and device names to the workers that may run an operation. */
#ifndef SW_PLACEMENT_POLICY_H
#define SW_PLACEMENT_POLICY_H

#include "codelets/starpu/job.h"
#include "lib/base/error.h"

#include <starweave/runner.h>

/* Checks a policy and a device against this machine. `number` holds the inherited choices on entry. */
sw_status sw_placement_choose(const char *function, sw_policy policy, const char *device,
                              int number[SW_SIDE_COUNT], sw_placement *placement);

/* Tells StarPU which workers may run a job's task. Calls must not overlap. */
void sw_placement_restrict(struct starpu_task *task, const sw_job *job);

#endif
