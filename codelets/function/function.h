/* A user's own functions as a task. Its views are their arrays. Its values are an sw_functions, and then the
 * user's value. */
#ifndef SW_CODELETS_FUNCTION_H
#define SW_CODELETS_FUNCTION_H

#include "codelets/base/codelet.h"

#include <starpu.h>
#include <starweave/task_context.h>

enum {
    /* Their spans go on a worker's stack. */
    SW_FUNCTION_MOST_ARRAYS = 4096
};

/* What an sw_task_state has made. Each worker touches only its own entry. */
typedef struct sw_worker_states {
    sw_state_constructor *construct;
    void *user_data;
    struct {
        bool is_made;
        void *state;
    } of[STARPU_NMAXWORKERS];
} sw_worker_states;

typedef struct sw_functions {
    _Alignas(16) sw_task_function *cpu;
    sw_task_function *gpu;
    void *user_data;
    sw_worker_states *states; /* or NULL */
    bool has_value;
    bool uses_openmp;
} sw_functions;

extern sw_codelet sw_function_codelet;

/* What `team` in a CPU function's context points to. */
typedef struct sw_task_team {
    sw_team *team;
    _Atomic bool busy; /* with a parallel call */
} sw_task_team;

#endif
