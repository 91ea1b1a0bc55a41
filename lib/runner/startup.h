/* Starting StarPU itself, around the things that would make it abort, print or disturb the application. */
#ifndef SW_RUNNER_STARTUP_H
#define SW_RUNNER_STARTUP_H

#include "lib/runner/gpus.h"
#include "lib/runner/layout.h"

/* Completes `conf` with these workers, and starts StarPU. */
sw_status sw_startup_starpu(struct starpu_conf *conf, const sw_layout *layout, const sw_gpus *gpus);

#endif
