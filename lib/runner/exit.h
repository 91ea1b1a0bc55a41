/* Leaving the process with a live runner. CUDA tears itself down in an exit handler, and StarPU aborts at its
 * next call of CUDA. So a handler of ours, which runs before that one, ends the pending work and stops the
 * workers. */
#ifndef SW_RUNNER_EXIT_H
#define SW_RUNNER_EXIT_H

#include "lib/base/list.h"

#include <starweave/runner.h>

/* Something that must be gone before its runner is. A runner prepares all its hooks, then destroys each. */
typedef struct sw_destroy_hook {
    sw_link in_runner;
    sw_status (*prepare)(struct sw_destroy_hook *hook); /* if it runs out of memory, the runner stays */
    sw_status (*destroy)(struct sw_destroy_hook *hook); /* always removes it */
} sw_destroy_hook;

/* A runner's destroy lets its pending work end in the same way. */
sw_status sw_runner_prepare_hooks(sw_runner *runner);
void sw_runner_sleep_until_idle(const sw_runner *runner);

/* Call it once the runner's engine has started: handlers run in reverse order, and CUDA has registered its
 * own by then. */
sw_status sw_exit_add(sw_runner *runner);
void sw_exit_remove(sw_runner *runner);

#endif
