/* Making a plan's GPU graph. */
#ifndef SW_BATCH_CAPTURE_H
#define SW_BATCH_CAPTURE_H

#include "codelets/batch/analysis.h"

/* Captures the steps, whose views are planned, and makes or updates `plan->graph`. `device` describes the
 * GPU. */
sw_gpu_error sw_plan_capture(sw_plan *plan, const sw_run *run, const sw_table *table,
                             const sw_launch *device);

#endif
