/** @file
 * Queues. Operations take effect in submission order wherever they share an array, whatever their queues,
 * and overlap otherwise. A queue carries a priority, a placement, an error state and a scope to wait on.
 * Any thread may submit to any queue.
 */
#ifndef STARWEAVE_QUEUE_H
#define STARWEAVE_QUEUE_H

#include <starweave/kernel_macros.h>
#include <starweave/runner.h>

SW_BEGIN_DECLS

typedef struct sw_queue sw_queue;

/** Zero in any field means its default. */
typedef struct sw_queue_options {
    /** Forces a placement. Default: the runner's policy. */
    sw_policy policy;
    /** Higher runs first among ready operations, under schedulers that use priorities. */
    int priority;
    /** Each submission waits for its operation and returns its error, except where sw_queue_wait() would be
     * refused. `SW_SYNCHRONOUS=1` sets it for all. */
    bool synchronous;
    /** As in sw_runner_options. Default: the runner's choice. */
    const char *device;
    /** Names operations that have no name of their own. It is copied. */
    const char *name;
    /** Room for later options. Leave it zero. */
    uint64_t reserved[12];
} sw_queue_options;

/** Settings for one operation; see sw_with(). Zero in any field means its default. */
typedef struct sw_operation_options {
    const char *name; /**< Shown in errors, profiles and timelines. Its first 63 bytes are copied. */
    const char *file; /**< The source file. It is not copied, so pass `__FILE__` or a literal. */
    int line;         /**< The source line. */
    int block_size;   /**< GPU threads per block, for a user's kernel. Default: from its occupancy. */
    int grid_size;    /**< GPU blocks, for a user's kernel. */
    int threads;      /**< The most CPU threads to use. */
    size_t grain;     /**< Iterations that a CPU thread takes at a time, for a user's kernel. */
    uint64_t reserved[8];
} sw_operation_options;

/** Creates a queue. It is cheap, and any thread may call it. `options` may be NULL. */
SW_API sw_status sw_queue_create(sw_runner *runner, const sw_queue_options *options, sw_queue **queue);

/** Waits for the operations submitted to this queue so far, and gives back the wrapped memory that they used,
 * with its results. Returns once the earliest run-time error among them, passing over those that another call
 * has reported if there is a newer one. Fails without waiting when the calling thread's own acquire blocks
 * that work, and inside a task. */
SW_API sw_status sw_queue_wait(sw_queue *queue);

/** Waits like sw_queue_wait() and destroys the queue, unless the wait itself was refused. NULL is allowed. */
SW_API sw_status sw_queue_destroy(sw_queue *queue);

/** Applies `options` to the next operation that this thread submits, and returns `queue`. */
SW_API sw_queue *sw_with(sw_queue *queue, const sw_operation_options *options);

/** sw_with() for a name and a source position alone. */
SW_API sw_queue *sw_named(sw_queue *queue, const char *name, const char *file, int line);

/** Names an operation and notes its source line: `sw_gather(SW_NAMED(queue, "halo"), ...)`. */
#define SW_NAMED(queue, name) sw_named(queue, name, __FILE__, __LINE__)

/** sw_with() with the source line, and fields in any order: `SW_WITH(queue, .name = "flux", .threads = 4)`.
 */
#ifndef __cplusplus
#define SW_WITH(queue, ...)                                                                                  \
    sw_with(queue, &(sw_operation_options){.file = __FILE__, .line = __LINE__, __VA_ARGS__})
#else
#define SW_WITH(queue, ...)                                                                                  \
    [&](sw_operation_options sw_options) {                                                                   \
        return SW_EACH_(SW_ASSIGN_, sw_options, .file = __FILE__, .line = __LINE__, __VA_ARGS__)             \
            sw_with(queue, &sw_options);                                                                     \
    }({})
#define SW_ASSIGN_(object, field, number) (void)(object field),
#endif

SW_END_DECLS
#endif
