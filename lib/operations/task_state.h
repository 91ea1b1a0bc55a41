/* What tasks keep on each worker. codelets/function makes it, and this ends it. */
#ifndef SW_OPERATIONS_TASK_STATE_H
#define SW_OPERATIONS_TASK_STATE_H

#include "codelets/function/function.h"
#include "lib/base/list.h"

#include <starweave/task.h>

struct sw_task_state {
    sw_worker_states workers;
    sw_state_destructor *destruct;
    const sw_runner *runner;
    sw_link in_process; /* order lock */
};

/* The runner has nothing pending, and the caller holds no lock. */
void sw_task_states_destroy(const sw_runner *runner);

#endif
