/** @file
 * Profiling: what ran where, for how long, and what moved. There is one profile per process. It counts the
 * work of every runner that ends while it is on, and can be read at any time until the next start, even
 * after the runners are gone. No call here waits for operations, so wait for your queues first.
 *
 * Times are in seconds. Those of an instant count from sw_profile_start().
 */
#ifndef STARWEAVE_PROFILE_H
#define STARWEAVE_PROFILE_H

#include <starweave/status.h>
#include <stdio.h>

SW_BEGIN_DECLS

/** The sizes of the texts below, with their final zero. */
enum {
    SW_PROFILE_NAME_SIZE = 64,
    SW_PROFILE_PLACE_SIZE = 16
};

/** Zero in any field means its default. */
typedef struct sw_profile_options {
    /** How many of the latest launches are kept for sw_profile_get_launch(). Default: 4096. */
    size_t launch_limit;
    /** Times whole tasks and transfers, and so hardly slows small operations. They are counted, but get no
     * rows. */
    bool tasks_only;
    /** Room for later options. Leave it zero. */
    uint64_t reserved[7];
} sw_profile_options;

/** The totals of a profile, and how many rows each of its tables has. */
typedef struct sw_profile_summary {
    double seconds;         /**< From the start to the stop, or to now. */
    double command_seconds; /**< The run times of all tasks, added up. */
    double idle_seconds;    /**< The idle times of all workers, added up. */
    uint64_t tasks;         /**< What the scheduler placed. A batch is one. */
    uint64_t launches;      /**< Runs of operations. */
    uint64_t transfers;
    uint64_t transferred_bytes;
    size_t operation_count; /**< Rows for sw_profile_get_operation(). */
    size_t worker_count;    /**< Rows for sw_profile_get_worker(). */
    size_t route_count;     /**< Rows for sw_profile_get_route(). */
    size_t launch_count;    /**< Rows for sw_profile_get_launch(). */
    size_t array_count;     /**< Rows for sw_profile_get_array(). */
    uint64_t reserved[7];
} sw_profile_summary;

/** What tells one operation from another; see SW_NAMED(). Its pointers last until the next start. */
typedef struct sw_profile_label {
    const char *function;            /**< Such as "sw_gather". */
    const char *file;                /**< As given to sw_with(), or NULL. */
    int line;                        /**< Or 0. */
    char name[SW_PROFILE_NAME_SIZE]; /**< The operation's name, or else its queue's, or "". */
} sw_profile_label;

/** All launches with one label. */
typedef struct sw_profile_operation {
    sw_profile_label label;
    uint64_t launches;
    uint64_t gpu_launches;     /**< Those of them that ran on a GPU. */
    uint64_t grouped_launches; /**< Those that shared a task with others. */
    uint64_t failed_launches;  /**< Those that failed or were skipped. */
    uint64_t items;            /**< Their loop sizes, added up. */
    double seconds;            /**< Their run times, added up. */
    double gpu_seconds;        /**< The part of that on a GPU. */
    double shortest_seconds;
    double longest_seconds;
    uint64_t fused_launches; /**< Those that ran as one loop with their neighbours, and share its time. */
    /** What last kept it from being fused with the operation before it, or NULL. It lasts until the next
     * start. */
    const char *obstacle;
    uint64_t reserved[6];
} sw_profile_operation;

/** A team of CPU threads, or a GPU. Once a host callback has run, "callbacks" stands for their threads. */
typedef struct sw_profile_worker {
    char device[SW_PROFILE_PLACE_SIZE]; /**< "cpu:0" or "cuda:0", as in sw_queue_options. */
    bool is_gpu;
    int threads; /**< Of a team; 0 for a GPU. */
    uint64_t tasks;
    uint64_t launches;
    double busy_seconds;
    double idle_seconds; /**< The rest of the profile's time. */
    uint64_t reserved[8];
} sw_profile_worker;

/** The transfers in one direction between two memories. */
typedef struct sw_profile_route {
    char from[SW_PROFILE_PLACE_SIZE]; /**< "host:0", "cuda:0", "disk:0", or "mpi" for other ranks. */
    char to[SW_PROFILE_PLACE_SIZE];
    uint64_t transfers;
    uint64_t bytes;
    double seconds;
    uint64_t reserved[8];
} sw_profile_route;

/** Wrapped memory whose items have moved more than once in the same direction. */
typedef struct sw_profile_array {
    const void *memory;                 /**< As it was wrapped. */
    sw_profile_label user;              /**< The first operation that used the items elsewhere. */
    char operand[SW_PROFILE_NAME_SIZE]; /**< What that calls them, such as "the source"; "" if there was none.
                                         */
    uint64_t transfers_out;             /**< To another memory. */
    uint64_t transfers_home;            /**< Back to the wrapped one. */
    uint64_t bytes;
    double seconds;
    uint64_t reserved[8];
} sw_profile_array;

/** One run of one operation. */
typedef struct sw_profile_launch {
    sw_profile_label label;
    char device[SW_PROFILE_PLACE_SIZE]; /**< Where it ran. */
    uint64_t items;                     /**< The loop size. */
    int grid_size;                      /**< On a GPU, of its main kernel; 0 for a plain copy or memset. */
    int block_size;
    int threads; /**< On a CPU, how many took part. */
    size_t grain;
    size_t group_size; /**< Operations in its task. */
    bool failed;       /**< It failed, or was skipped. */
    double start;
    double end;
    uint64_t reserved[8];
} sw_profile_launch;

/** Discards the previous profile and starts one. It needs no runner, and `options` may be NULL. Fails if
 * profiling is on already. */
SW_API sw_status sw_profile_start(const sw_profile_options *options);

/** Stops profiling, and keeps the profile. Fails if profiling is off. */
SW_API sw_status sw_profile_stop(void);

/** Says whether profiling is on. */
SW_API bool sw_profile_is_on(void);

/** Gives the totals, which are zeros before the first start. */
SW_API sw_status sw_profile_get_summary(sw_profile_summary *summary);

/** Gives an operation's row; they stand in the order of their first launches. Fails past the last. */
SW_API sw_status sw_profile_get_operation(size_t index, sw_profile_operation *operation);

/** Gives the totals of every operation named `name`, under the first one's label. Fails if none has run. */
SW_API sw_status sw_profile_find_operation(const char *name, sw_profile_operation *operation);

/** Gives a worker's row, even if it ran nothing. Fails past the last. */
SW_API sw_status sw_profile_get_worker(size_t index, sw_profile_worker *worker);

/** Gives the row of a direction in which something moved. Fails past the last. */
SW_API sw_status sw_profile_get_route(size_t index, sw_profile_route *route);

/** Gives the row of a wrapped array that keeps moving; see sw_array_set_resident(). Fails past the last. */
SW_API sw_status sw_profile_get_array(size_t index, sw_profile_array *array);

/** Gives one of the kept launches, which stand in the order in which they ended. Fails past the last. */
SW_API sw_status sw_profile_get_launch(size_t index, sw_profile_launch *launch);

/** Prints tables of the operations, most costly first, of the workers, of the transfers, and of the wrapped
 * arrays that keep moving. Fails if the stream cannot be written. */
SW_API sw_status sw_profile_print(FILE *stream);

SW_END_DECLS
#endif
