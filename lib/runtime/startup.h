/* Starting StarPU itself, around the things that would make it abort, print or disturb the application. */
#ifndef SW_RUNTIME_STARTUP_H
#define SW_RUNTIME_STARTUP_H

#include "lib/runtime/layout.h"

/* The number of GPUs that StarPU would drive under `conf`. */
int sw_startup_count_gpus(const struct starpu_conf *conf);

sw_status sw_startup_starpu(struct starpu_conf *conf, const sw_layout *layout);

#endif
