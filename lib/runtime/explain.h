/* From what a step has recorded to an error that names the cause. */
#ifndef SW_RUNTIME_EXPLAIN_H
#define SW_RUNTIME_EXPLAIN_H

#include "lib/runtime/task.h"

/* Turns a step's halt or fault into a failure of its arrays and its queue, and drops the failures of arrays
 * that it has overwritten. The batch is a task's. */
void sw_task_settle_marks(sw_batch *batch, const sw_batch_step *done);

/* The failure of a step whose `halt` is SW_HALT_LENGTH or SW_HALT_CAPACITY. */
sw_failure *sw_explain_halt(const sw_step *step, const sw_step_names *names, uint64_t kept);

#endif
