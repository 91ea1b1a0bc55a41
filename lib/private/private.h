/* What libstarweave exports for libstarweave-mpi alone, beside the declarations marked SW_PRIVATE. It is not
 * installed and is no part of the ABI, so the two libraries must come from one build. */
#ifndef SW_PRIVATE_H
#define SW_PRIVATE_H

#include "lib/base/closed.h"
#include "lib/runner/gpus.h"
#include "lib/runner/runner.h"
#include "lib/runtime/op.h"

#include <starweave/reduce.h>

/* Combines each of `count` scalars into its counterpart, as a reduction combines two. */
SW_API void sw_private_combine(void *into, const void *from, size_t count, sw_scalar scalar,
                               sw_reduction reduction);

/* ---- Runners ---- */

/* Gives a processor of each core that this process may use, neighbours together, and their number.
 * `processors` has room for CPU_SETSIZE. */
SW_API sw_status sw_private_list_cores(int *processors, int *count);

SW_API void sw_private_add_destroy_hook(sw_runner *runner, sw_destroy_hook *hook);
SW_API void sw_private_remove_destroy_hook(sw_destroy_hook *hook);

/* ---- Asynchronous acquires: operations that use an array's host memory, and occupy no worker ---- */

/* One public call on a queue. */
typedef struct sw_submission {
    sw_queue *queue;
    sw_label label;
    bool synchronous;
} sw_submission;

/* Takes up the thread's sw_with() options, and checks that the queue is the runner's and not recording. */
SW_API sw_status sw_private_begin(sw_submission *call, const char *function, sw_queue *queue,
                                  const sw_runner *runner);

/* Sets sw_last_error() to the call's label and the text. SW_REFUSE() then gives `status`. */
SW_API SW_PRINTF(2) void sw_private_set_call_error(const sw_submission *call, const char *format, ...);
#define SW_REFUSE(call, status, ...) (sw_private_set_call_error(call, __VA_ARGS__), (status))

typedef struct sw_host_acquire {
    /* Called on any thread, perhaps by sw_private_acquire(), once earlier work on the array has ended. */
    void (*granted)(struct sw_host_acquire *acquire);
    const char *noun;
    sw_access access;
    bool aside; /* the queue neither waits for it nor hears of its failure */

    /* Set by then. */
    void *data;
    uint64_t length;
    uint64_t capacity;
    sw_status mark; /* if not SW_OK, the array was to be read but holds a failed result */
    const char *first_cause;
    struct sw_host_record *record;
} sw_host_acquire;

typedef struct sw_host_outcome {
    sw_status status;
    const char *text; /* of a failure, without the label */
    uint64_t length;  /* items moved or, if they did not fit, offered; SW_WRITE makes it the array's */
    double started;   /* when they began to move, by starpu_timing_now() */
} sw_host_outcome;

/* Submits an acquire of the array on the host. If this fails, `granted` is not called. */
SW_API sw_status sw_private_acquire(const sw_submission *call, sw_host_acquire *acquire, sw_array *array);

/* Ends a granted acquire. One with a mark fails as skipped work does, whatever the outcome. */
SW_API void sw_private_release(sw_host_acquire *acquire, const sw_host_outcome *outcome);

#endif
