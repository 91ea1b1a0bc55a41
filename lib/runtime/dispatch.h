/* Handing a task to StarPU, and taking it back when it has run. */
#ifndef SW_RUNTIME_DISPATCH_H
#define SW_RUNTIME_DISPATCH_H

#include "lib/runtime/task.h"

/* Order lock. Submits a task to StarPU, if it is still held. */
void sw_task_dispatch(sw_task *task);

/* Order lock. The same for a held task, with one handle per slot in place of the arrays' own. */
void sw_task_dispatch_on(sw_task *task, const starpu_data_handle_t *handles);

/* Order lock. Holds a task until another has ended, or dispatches it if that has. */
void sw_task_dispatch_after(sw_task *task, sw_task *predecessor);

/* For a thread that runs a task in StarPU's stead. The first needs the order lock, and comes once it has the
 * arrays. It gives them back between the other two. */
void sw_task_take(sw_task *task);
void sw_task_finish(sw_job *job);
void sw_task_end(sw_task *task);

#endif
