/* What the MPI library needs of a runner, beyond the public interface. */
#ifndef SW_RUNNER_RUNNER_H
#define SW_RUNNER_RUNNER_H

#include "lib/base/error.h"
#include "lib/runner/exit.h"
#include "lib/runner/layout.h"

#include <starweave/runner.h>

/* sw_runner_create(), on a share of the machine if there is one. One core of a share goes to no worker, if
 * there are enough. */
sw_status sw_runner_create_on(const sw_runner_options *options, const sw_share *share, sw_runner **runner)
    SW_PRIVATE(runner_create_on);

/* Refuses where a wait for all of the runner's work would be refused. */
sw_status sw_runner_may_wait(const char *function, const sw_runner *runner) SW_PRIVATE(runner_may_wait);

#endif
