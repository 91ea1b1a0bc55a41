/* The engine lives from the first runner's creation to the last one's destruction. */
#ifndef SW_RUNNER_LIFETIME_H
#define SW_RUNNER_LIFETIME_H

#include "lib/runner/layout.h"

#include <starweave/runner.h>

/* Starts the engine for the first runner, and checks a later one's options against it. Only a first
 * runner may have a share. */
sw_status sw_engine_retain(const sw_runner_options *options, const sw_share *share);

/* The last release writes the SW_TRACE file. A failure of that is returned only if it `reports`. */
sw_status sw_engine_release(bool reports);

/* For exit(): keeps the engine for good if it drives GPUs, and StarPU is not the application's. */
bool sw_engine_retain_if_on_gpus(void);

#endif
