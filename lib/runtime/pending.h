/* The pending list has a request for everything that has been submitted and has not ended. Waits are answered
 * from it, so they never include another program's StarPU tasks, and one that could never end is refused. */
#ifndef SW_RUNTIME_PENDING_H
#define SW_RUNTIME_PENDING_H

#include "lib/runtime/objects.h"

#include <pthread.h>

typedef enum sw_request_kind {
    SW_REQUEST_TASK,    /* or an asynchronous acquire */
    SW_REQUEST_ACQUIRE, /* a thread's, until its release */
    SW_REQUEST_MARKER,  /* an event's recording, until the requests before it in its queue have ended */
    SW_REQUEST_BARRIER, /* a queue's wait for a marker */
} sw_request_kind;

typedef struct sw_request {
    sw_request_kind kind;
    sw_link in_pending;
    sw_link in_queue;
    sw_queue *queue; /* NULL for a thread's acquire */
    uint64_t sequence;
    uint64_t reports; /* see sw_position */
    const sw_job_array *arrays;
    uint32_t array_count;
    unsigned demand; /* see sw_usage */
    /* For a task that follows its whole queue: what it depends on, submitted once it is the queue's first. */
    struct starpu_task *sync_task;
    sw_external external; /* that it waits for, or is */
    sw_link in_externals;
    uint32_t more_steps; /* than one, in a task that is closed */
    bool is_batch;       /* it lies in an sw_task */
    bool is_external;
    bool has_wrapped; /* it counts in some array's sw_wrapping */
    bool deferred;    /* see lookahead.h */
    bool blocked;
} sw_request;

/* As the node of a thread's read: nothing moves and no pointer is given, but every replica stays where it is.
 */
#define SW_EVERY_NODE ((unsigned)STARPU_ACQUIRE_NO_NODE_LOCK_ALL)

/* An array's handle, acquired on a memory node: by a thread (acquire.c), or as a task (async_acquire.h). */
typedef struct sw_acquire {
    sw_request request;
    sw_job_array use;
    starpu_data_handle_t handle;
    unsigned node;
    /* By a thread. */
    sw_link in_array;
    uint64_t thread; /* see sw_thread_id() */
    sw_stream stream;
    bool granted;
    /* As a task. */
    void (*callback)(struct sw_acquire *acquire);
    atomic_int awaited; /* the handle, and perhaps the events that its queue waits for */
    sw_gpu_event event;
} sw_acquire;

typedef struct sw_marker {
    sw_request request;
    int references;
    bool complete;
    bool handed_back; /* the wrapped memory of the work before it */
    uint64_t ticket;  /* of those transfers, if a query has started them */
    int64_t time;     /* of completion, in nanoseconds */
    sw_link barriers; /* that wait for it */
    sw_link in_work;
} sw_marker;

/* A queue's barriers open in order, so that a task need depend on the latest alone. */
typedef struct sw_barrier {
    sw_request request;
    sw_marker *marker;             /* until that is complete */
    struct starpu_task *sync_task; /* which the tasks behind it depend on, if there are any */
    sw_link in_marker;
    sw_link in_barriers;
} sw_barrier;

/* See objects.h for what the two locks guard. The order lock puts its holder in the default floating-point
 * environment. */
void sw_order_lock(void) SW_PRIVATE(order_lock);
bool sw_order_try_lock(void);
void sw_order_unlock(void) SW_PRIVATE(order_unlock);

/* Has `work` called under the order lock without waiting for that: now, or as its holder lets go. There is
 * room for one function. */
void sw_order_leave_work(void (*work)(void));

void sw_pending_lock(void);

/* Also wakes the waiters that are done, and lets the tasks behind completed markers go. */
void sw_pending_unlock(void);

/* A sync task has no codelet. Others depend on it, so submitting it lets them start. */
static inline void sw_sync_task_submit(struct starpu_task *task)
{
    const int refused = starpu_task_submit(task);
    STARPU_ASSERT(!refused); // it needs no worker
}

/* The rest need the pending lock. */

static inline bool sw_array_has_writers(const sw_array *array)
{
    return array->writes_ended != array->writes_submitted || array->write_acquires > 0;
}

/* Any request but a batch or a marker is external. */
void sw_pending_add(sw_request *request);

/* These change a held task: it has the next of its `arrays` too, or writes one that it only read. */
void sw_pending_add_use(sw_request *request);
void sw_pending_add_write(sw_request *request, sw_job_array *use);

/* Makes a task count as so many steps in `sw_pending_count.steps`. */
void sw_pending_weigh(sw_request *request, uint32_t steps);

/* What a request with these uses would wait for, as well as `set`. */
sw_external sw_pending_external(sw_external set, const sw_job_array *uses, uint32_t count);

/* Whether a use of the array would have to follow a pending request. */
static inline bool sw_array_conflicts(const sw_array *array, uint8_t access)
{
    if (access & SW_VIEW_WRITE)
        return array->users > 0 || !sw_list_is_empty(&array->acquires);
    return sw_array_has_writers(array);
}

/* Removes a request, and with it the markers and barriers that it held up. */
void sw_pending_remove(sw_request *request);

/* Says that a task will do nothing more to its arrays. It comes before its successors may start. */
void sw_pending_finish(sw_request *request);

/* The sync task that ends when all of a queue's barriers have opened, or NULL if they have. */
struct starpu_task *sw_pending_barrier_task(const sw_queue *queue);

void sw_marker_release(sw_marker *marker);

/* What has not ended, oldest first. */
extern sw_link sw_pending_requests;

/* Every wrapped array that is due; see sw_wrapping. */
extern sw_link sw_pending_due;

/* Makes it due at the next wait on that queue, unless it is due already. */
void sw_pending_make_due(sw_array *array, sw_queue *queue);

typedef struct sw_pending_counts {
    uint64_t sequence; /* of the newest request so far */
    size_t requests;
    size_t acquires;
    uint64_t releases;
    atomic_size_t tasks; /* these may be read without the lock */
    atomic_size_t steps; /* of those tasks, but an open batch counts as one */
} sw_pending_counts;
extern sw_pending_counts sw_pending_count;

typedef bool sw_condition(const void *context);

/* A thread that sleeps until `is_done`. If that depends on requests, `is_blocked` says whether any of them is
 * blocked, from the `blocked` fields of the requests, arrays, queues and runners. */
typedef struct sw_waiter {
    sw_condition *is_done;
    sw_condition *is_blocked;
    const void *context;
    sw_link link;
    uint64_t thread;
    bool has_acquires;
    bool blocked;
    atomic_bool is_woken;
    pthread_cond_t wake;
} sw_waiter;
extern sw_link sw_pending_waiters;

/* Releases the lock until a listed waiter is woken. False once the deadline, if there is one, has passed. */
bool sw_pending_sleep_once(sw_waiter *waiter, const struct timespec *deadline);

#endif
