/* Host callbacks run on threads of their own, so that a slow one holds up no worker. StarPU orders one as a
 * task that runs nowhere, and that does not end until its thread says so. */
#ifndef SW_RUNTIME_CALLBACK_H
#define SW_RUNTIME_CALLBACK_H

#include "codelets/starpu/job.h"
#include "lib/base/list.h"

typedef struct sw_callback {
    sw_link link;
    struct starpu_task *task;
} sw_callback;

/* Makes sure that there is a thread for callbacks. Returns 0 or an errno. */
int sw_callback_reserve(void);

/* Makes a task, whose `cl_arg` is its job and whose data is set, run on such a thread. */
void sw_callback_divert(sw_callback *callback, struct starpu_task *task);

/* Once none is pending. */
void sw_callbacks_stop(void);

#endif
