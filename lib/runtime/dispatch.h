/* Handing a task to StarPU, and taking it back when it has run. */
#ifndef SW_RUNTIME_DISPATCH_H
#define SW_RUNTIME_DISPATCH_H

#include "lib/runtime/task.h"

/* Order lock. Hands a task that fits to StarPU, and frees it when it has ended. `handles` has one per slot,
 * or is NULL for the arrays' current ones. */
void sw_task_submit(sw_task *task, sw_queue *queue, const starpu_data_handle_t *handles);

#endif
