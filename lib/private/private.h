/* What libstarweave exports for libstarweave-mpi alone, beside the declarations marked SW_PRIVATE. It is not
 * installed and is no part of the ABI, so the two libraries must come from one build. */
#ifndef SW_PRIVATE_H
#define SW_PRIVATE_H

#include "lib/base/closed.h"
#include "lib/runner/gpus.h"
#include "lib/runner/runner.h"
#include "lib/runtime/queue.h"
#include "lib/runtime/recall.h"
#include "lib/runtime/submit.h"

#include <starweave/reduce.h>

/* Combines each of `count` scalars into its counterpart, as a reduction combines two. */
SW_API void sw_private_combine(void *into, const void *from, size_t count, sw_scalar scalar,
                               sw_reduction reduction);

/* ---- Runners ---- */

/* Gives a processor of each core that this process may use, neighbours together, and their number.
 * `processors` has room for CPU_SETSIZE. */
SW_API sw_status sw_private_list_cores(int *processors, int *count);

/* Makes timelines those of a rank, whose job's clock is `epoch` ahead of sw_clock_nanoseconds(). */
SW_API void sw_private_set_rank(int rank, int64_t epoch);

SW_API void sw_private_add_destroy_hook(sw_runner *runner, sw_destroy_hook *hook);
SW_API void sw_private_remove_destroy_hook(sw_destroy_hook *hook);

/* ---- GPUs ---- */

/* The number of the engine's GPU if it has just one, or else -1. */
SW_API int sw_private_only_gpu(void);

/* Makes it the calling thread's current one. */
SW_API void sw_private_use_gpu(int gpu);

/* Copies between its memory and the host's, and waits. Gives NULL, or what went wrong. */
SW_API const char *sw_private_copy(int gpu, void *to, const void *from, size_t bytes);

/* ---- Calls ---- */

/* One public call on a queue. */
typedef struct sw_submission {
    sw_queue *queue;
    sw_label label;
    bool waits; /* the queue is synchronous, and is not recording */
} sw_submission;

/* Takes up the thread's sw_with() options, and checks that the queue is the runner's. */
SW_API sw_status sw_private_begin(sw_submission *call, const char *function, sw_queue *queue,
                                  const sw_runner *runner);

/* Sets sw_last_error() to the call's label and the text. SW_REFUSE() then gives `status`. */
SW_API SW_PRINTF(2) void sw_private_set_call_error(const sw_submission *call, const char *format, ...);
#define SW_REFUSE(call, status, ...) (sw_private_set_call_error(call, __VA_ARGS__), (status))

/* Begins an operation with the call's queue and label. */
static inline void sw_call_begin_op(const sw_submission *call, sw_op *op, sw_codelet *codelet)
{
    sw_op parent;
    parent.status = SW_OK;
    parent.queue = call->queue;
    parent.label = call->label;
    sw_op_begin_helper(op, &parent, codelet);
}

/* Gives `sums` one item: an sw_exact_sum for each component of the reals in `src`. */
SW_API sw_status sw_private_sum_exactly(const sw_submission *call, sw_array *sums, sw_array *src);

/* ---- A message that goes apart: an asynchronous acquire, with a label, lengths and failures ---- */

/* It must begin a block from malloc(), which its release frees. */
typedef struct sw_message_acquire {
    sw_acquire acquire;
    /* Called on any thread, perhaps by sw_private_acquire(), once earlier work on the array has ended. */
    void (*granted)(struct sw_message_acquire *held);
    bool aside; /* the queue neither waits for it nor hears of its failure */
    /* The GPU in whose memory it may be granted, or -1. It is changed to -1 if the host's will serve. */
    int gpu;

    /* Set by then. */
    sw_label label;
    const char *noun;
    bool shaped;
    void *data;
    uint64_t length;
    sw_failure *cause; /* unless NULL, the array cannot be used, and the acquire fails as skipped work does */
} sw_message_acquire;

typedef struct sw_message_outcome {
    sw_status status;
    const char *text; /* of a failure, without the label */
    uint64_t length;  /* items moved or, if they did not fit, offered; SW_WRITE makes it the array's */
    double started;   /* when they began to move, by starpu_timing_now() */
    uint64_t message; /* for timelines */
} sw_message_outcome;

/* Order lock. Submits the acquire of one view of a message step. */
SW_API void sw_private_acquire(sw_message_acquire *held, sw_queue *queue, const sw_steps *steps,
                               uint32_t view);

SW_API void sw_private_release(sw_message_acquire *held, const sw_message_outcome *outcome);

#endif
