/* Leaving the process with a live runner. CUDA tears itself down in an exit handler, and StarPU aborts at its
 * next call of CUDA. So a handler of ours, which runs before that one, ends the pending work and stops the
 * workers. */
#ifndef SW_RUNNER_EXIT_H
#define SW_RUNNER_EXIT_H

#include "lib/runtime/objects.h"

/* Call it once the runner's engine has started: handlers run in reverse order, and CUDA has registered its
 * own by then. */
sw_status sw_exit_add(sw_runner *runner);
void sw_exit_remove(const sw_runner *runner);

#endif
