/* The insides of runners, queues and arrays, which all of the runtime shares.
 *
 * Two process-wide locks guard them. The order lock is held while anything is submitted, so that what is
 * planned for an array matches the order that StarPU sees. The pending lock guards what finishing tasks
 * change, and is held only briefly. Take them in that order, and wait for work under neither. The order lock
 * nests. */
#ifndef SW_RUNTIME_OBJECTS_H
#define SW_RUNTIME_OBJECTS_H

#include "codelets/starpu/job.h"
#include "lib/base/list.h"
#include "lib/placement/transfer_cost.h"
#include "lib/runtime/external.h"
#include "lib/runtime/failures.h"
#include "lib/runtime/kin.h"
#include "lib/runtime/label.h"

#include <starweave/array.h>
#include <starweave/queue.h>

struct sw_op;

enum {
    SW_MOST_OPEN_BATCHES = 8
};

/* How a queue's submissions and waits alternate; see caller.h. */
typedef struct sw_rhythm {
    int64_t first_submitted;    /* since the latest wait, or 0; from sw_clock_nanoseconds() */
    _Atomic int64_t wait_ended; /* or 0 if a worker could not have answered it as quickly */
    unsigned bare_gaps;         /* in a row, in which the caller did nothing before it submitted again */
    unsigned busy_gaps;         /* lately */
    unsigned returns;           /* to the workers, for want of those */
    unsigned prompt_waits;      /* in a row */
    unsigned setbacks;
    unsigned misses;
    bool runs_on_caller;
} sw_rhythm;

struct sw_runner {
    sw_policy policy;
    int number[SW_SIDE_COUNT]; /* its team and its GPU, or -1 */
    sw_queue *housekeeping;    /* for work that the caller submits to no queue */
    sw_link in_process;        /* see lib/runner/exit.c */
    sw_link queues;            /* order lock */
    sw_link arrays;            /* order lock */
    sw_link graphs;            /* order lock */
    sw_link destroy_hooks;     /* order lock */
    bool shares_workers;       /* order lock: with the application's tasks, so it counts as busy */
    size_t pending;            /* pending lock: requests of its queues */
    size_t acquires;           /* pending lock */
    bool blocked;              /* pending lock: see sw_pending_wait() */
};

struct sw_queue {
    sw_runner *runner;
    uint64_t id; /* never reused */
    sw_link in_runner;
    sw_placement placement;
    int priority;
    bool synchronous;
    char name[SW_NAME_SIZE];
    struct sw_graph *_Atomic recording; /* changes under the order lock */
    uint64_t recording_id;              /* of the latest recording, unlike any other queue's */
    unsigned lone_halves;               /* exchanges of that recording that have begun and not ended */
    /* Order lock. While it is recording, this takes each described operation that needs no snapshot. */
    sw_status (*record)(struct sw_graph *graph, const struct sw_op *op);
    struct sw_open_batch *open; /* order lock; see batching.h */
    unsigned forks_expected;    /* order lock: for so many more large steps, each is a task */
    sw_rhythm rhythm;           /* order lock */

    /* Pending lock. */
    sw_link requests;      /* what has not ended, oldest first */
    sw_link barriers;      /* those of them that wait for an event */
    sw_external external;  /* that its latest barrier waits for */
    sw_failures failures;  /* that no wait has covered */
    sw_link due;           /* see sw_wrapping */
    bool follows_others;   /* its work may have waited for another queue's, which its waits then cover too */
    uint64_t blocked_from; /* the sequence number of its first blocked request, or 0 */
    bool barrier_blocked;
    uint64_t refused_thread; /* whose wait was refused last, and how many releases there had been by then */
    uint64_t refused_at;
};

/* Who has an array's wrapped memory. A submission takes it, and a wait that covers that work gives it back.
 */
typedef struct sw_wrapping {
    bool resident;        /* changes under both locks */
    bool with_caller;     /* order lock; who may have written it, so that other replicas are stale */
    bool has_taken_views; /* order lock; their items, by copies that no queue of the user's may wait for */
    /* Pending lock. These count tasks until just before their successors may start. */
    size_t users;
    size_t writers;
    /* Once its writers have finished, it is due at the next wait on their queue, or on any that follows. */
    sw_link in_queue_due;
    sw_link in_all_due;
    sw_link in_transit;
    uint64_t ticket; /* of that transfer */
} sw_wrapping;

struct sw_array {
    sw_contents contents;

    sw_runner *runner;
    uint64_t id; /* never reused */
    sw_scalar scalar;
    size_t width;
    void *wrapped; /* the user's memory, if `is_wrapped` */
    bool is_wrapped;
    void (*let_go)(void *owner); /* if the array owns that memory: its destroy calls this, under no lock */
    void *owner;
    bool is_adopted; /* then `wrapped` is the application's vector handle */
    bool is_temporary;
    bool in_place; /* see sw_buffer */
    int home;      /* the memory node of wrapped memory, or else where the host acquires it */
    _Atomic int index_base;
    _Atomic uint64_t capacity;
    uint8_t rank; /* of its shape, or 0; both change under both locks */
    sw_shape shape;

    /* Order lock: the array as it will be once everything submitted so far has run. */
    sw_link in_runner;
    starpu_data_handle_t handle; /* see handle.h */
    char *own_items;             /* a small created array's host memory, which is allocated with it */
    sw_link in_recent;
    bool page_locked; /* its wrapped memory */
    bool was_registered;
    bool destroyed;
    sw_wrapping wrapping;
    sw_kin kin;
    bool written;
    bool length_is_planned; /* otherwise only running can tell */
    uint64_t planned_length;
    uint8_t planned_facts;
    uint32_t slot;                             /* a note for sw_encode() */
    size_t graph_slot;                         /* and one for sw_graph_plan() */
    uint32_t open_slots[SW_MOST_OPEN_BATCHES]; /* and one for each open batch */
    uint64_t batched_by;         /* the id of the queue that used it last, unless the caller has since */
    unsigned held_tasks;         /* which have yet to give its handle to StarPU */
    bool exposed;                /* the application's tasks may use its handle, unseen */
    atomic_size_t recorded_uses; /* of a temporary, which lives as long as the graphs that have them */

    /* Submitters and workers take turns at these and the next few, so they lie together. */
    sw_usage usage;
    atomic_int references; /* the user's, and one per handle and per pending task */

    /* Pending lock. */
    uint64_t writes_submitted;
    uint64_t writes_ended;
    size_t users;          /* pending tasks */
    uint64_t latest_queue; /* the id of the one that used it last */
    sw_link acquires;
    size_t write_acquires;
    sw_external of_writers;        /* what its pending ones wait for */
    sw_external of_readers;        /* and those since then */
    uint8_t blocked;               /* the accesses of blocked requests */
    uint64_t write_blocked_from;   /* the sequence number of the first blocked task that writes it, or 0 */
    atomic_size_t outliving_bytes; /* see lookahead.h */
    sw_failure *failure;
    uint64_t intact;          /* with a failure: the leading items that hold anything at all */
    uint64_t needed_capacity; /* by the failure, or 0 */
};

static inline sw_array *sw_array_of(const sw_contents *contents)
{
    return SW_CONTAINER(contents, sw_array, contents);
}

static inline void sw_array_retain(sw_array *array)
{
    atomic_fetch_add_explicit(&array->references, 1, memory_order_relaxed);
}

static inline void sw_array_unreference(sw_array *array)
{
    if (--array->references == 0) {
        sw_failure_release(array->failure);
        free(array);
    }
}

/* Whether the array takes no new memory on a node, because it wraps memory that is used there. */
static inline bool sw_array_lies_on(const sw_array *array, int node)
{
    return array->in_place || (array->is_wrapped && array->home == node);
}

/* Order lock. These two go before and after each use of an array; see kin.h. */
static inline sw_status sw_kin_prepare(sw_queue *queue, sw_array *array, uint8_t access)
{
    return array->kin.calls ? array->kin.calls->prepare(queue, array, access) : SW_OK;
}

/* As its user sees it. */
static inline bool sw_array_is_destroyed(const sw_array *array)
{
    return array->destroyed || array->kin.lingers;
}

static inline void sw_kin_note_use(sw_array *array, uint8_t access)
{
    if (array->kin.calls && (access & SW_VIEW_WRITE))
        array->kin.calls->note_write(array);
}

static inline size_t sw_array_bytes(const sw_array *array)
{
    return array->capacity * array->contents.item_size;
}

/* Adds what a job's array takes on a node of each side. Wrapped memory is there already, on its own side. */
static inline void sw_job_array_add_bytes(const sw_job_array *use, size_t bytes[SW_SIDE_COUNT])
{
    const sw_array *array = sw_array_of(use->contents);
    const size_t own = use->capacity * array->contents.item_size;
    const bool on_gpu = array->is_wrapped && array->home > STARPU_MAIN_RAM;
    bytes[SW_SIDE_CPU] += sw_array_lies_on(array, STARPU_MAIN_RAM) ? 0 : own;
    bytes[SW_SIDE_GPU] += on_gpu || array->in_place ? 0 : own;
}

/* Whether waits give its memory back to the caller. */
static inline bool sw_array_returns_at_waits(const sw_array *array)
{
    return array->is_wrapped && !array->wrapping.resident;
}

/* What that many of the array's items count for in sw_limits_charge(). Temporaries take memory only briefly,
 * however many are pending. */
static inline size_t sw_array_charge(const sw_array *array, size_t items)
{
    return array->is_wrapped || array->is_temporary ? 0 : items * array->contents.item_size;
}

#endif
