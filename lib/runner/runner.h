/* What the MPI library needs of a runner, beyond the public interface. */
#ifndef SW_RUNNER_RUNNER_H
#define SW_RUNNER_RUNNER_H

#include "lib/runner/share.h"
#include "lib/runtime/list.h"

#include <starweave/runner.h>

/* Something that must be gone before its runner is. A runner warns all its tenants, then evicts each. */
typedef struct sw_tenant {
    sw_link in_runner;
    sw_status (*warn)(struct sw_tenant *tenant);  /* fails only without memory, and then the runner stays */
    sw_status (*evict)(struct sw_tenant *tenant); /* always removes it */
} sw_tenant;

/* sw_runner_create(), on a share of the machine if there is one. */
sw_status sw_runner_create_on(const sw_runner_options *options, const sw_share *share, sw_runner **runner);

/* Refuses where a wait for all of the runner's work would be refused. */
sw_status sw_runner_may_wait(const char *function, const sw_runner *runner);

#endif
