/* Letting a runner's pending work end, for its destroy or for the process's exit. */
#ifndef SW_RUNNER_DRAIN_H
#define SW_RUNNER_DRAIN_H

#include "lib/base/list.h"

#include <starweave/runner.h>

/* Something that must be gone before its runner is. A runner warns all its tenants, then evicts each. */
typedef struct sw_tenant {
    sw_link in_runner;
    sw_status (*warn)(struct sw_tenant *tenant);  /* fails only without memory, and then the runner stays */
    sw_status (*evict)(struct sw_tenant *tenant); /* always removes it */
} sw_tenant;

sw_status sw_runner_warn_tenants(sw_runner *runner);
void sw_runner_sleep_until_idle(const sw_runner *runner);

#endif
