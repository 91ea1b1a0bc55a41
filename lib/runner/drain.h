/* Letting a runner's pending work end, for its destroy or for the process's exit. */
#ifndef SW_RUNNER_DRAIN_H
#define SW_RUNNER_DRAIN_H

#include "lib/base/list.h"

#include <starweave/runner.h>

/* Something that must be gone before its runner is. A runner prepares all its hooks, then destroys each. */
typedef struct sw_destroy_hook {
    sw_link in_runner;
    sw_status (*prepare)(
        struct sw_destroy_hook *hook); /* fails only without memory, and then the runner stays */
    sw_status (*destroy)(struct sw_destroy_hook *hook); /* always removes it */
} sw_destroy_hook;

sw_status sw_runner_prepare_hooks(sw_runner *runner);
void sw_runner_sleep_until_idle(const sw_runner *runner);

#endif
