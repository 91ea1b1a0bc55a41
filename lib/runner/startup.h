/* Starting StarPU itself, around the things that would make it abort, print or disturb the application. */
#ifndef SW_RUNNER_STARTUP_H
#define SW_RUNNER_STARTUP_H

#include "lib/runner/gpus.h"

#include <starweave/runner.h>

/* Chooses the GPUs and cores, and starts StarPU on them. `share` may be NULL. */
sw_status sw_startup_starpu(const sw_runner_options *options, const sw_share *share, sw_layout *layout,
                            sw_gpus *gpus);

#endif
