/* The ledger lists everything that has been submitted and has not ended. Waits are answered from it, so
 * they never include another program's StarPU tasks, and one that could never end is refused. */
#ifndef SW_RUNTIME_PENDING_H
#define SW_RUNTIME_PENDING_H

#include "lib/runtime/objects.h"

#include <pthread.h>

typedef enum sw_entry_kind {
    SW_ENTRY_TASK,
    SW_ENTRY_HOLD,   /* an acquire, until its release */
    SW_ENTRY_MARKER, /* an event's recording, until the entries before it in its queue have ended */
    SW_ENTRY_GATE,   /* a queue's wait for a marker */
} sw_entry_kind;

typedef struct sw_entry {
    sw_entry_kind kind;
    sw_link in_ledger;
    sw_link in_queue;
    sw_queue *queue; /* NULL for a hold */
    uint64_t sequence;
    const sw_job_array *arrays;
    uint32_t array_count;
    unsigned demand; /* see sw_affinity */
    /* For a task that follows its whole queue: what it depends on, submitted once it is the queue's first. */
    struct starpu_task *turn;
    bool has_wrapped; /* it counts in some array's sw_wrapping */
    bool deferred;    /* see lookahead.h */
    bool blocked;
} sw_entry;

typedef struct sw_hold {
    sw_entry entry;
    sw_job_array use;
    sw_link in_array;
    uint64_t thread; /* see sw_thread_id() */
    unsigned node;
    struct CUstream_st *stream;
    struct sw_errand *errand; /* on a GPU: what the hold becomes at its release */
    bool granted;
} sw_hold;

typedef struct sw_marker {
    sw_entry entry;
    int references;
    bool complete;
    bool handed_back; /* the wrapped memory of the work before it */
    uint64_t ticket;  /* of those transfers, if a query has started them */
    int64_t time;     /* of completion, in nanoseconds */
    sw_link gates;    /* that wait for it */
    sw_link in_work;
} sw_marker;

/* A queue's gates open in order, so that a task need depend on the latest alone. */
typedef struct sw_gate {
    sw_entry entry;
    sw_marker *marker;           /* until that is complete */
    struct starpu_task *opening; /* which the tasks behind it depend on, if there are any */
    sw_link in_marker;
    sw_link in_gates;
} sw_gate;

void sw_ledger_lock(void);

/* Also wakes the waiters that are done, and lets the tasks behind completed markers go. */
void sw_ledger_unlock(void);

/* The rest need the ledger lock. */

void sw_ledger_add(sw_entry *entry);

/* Removes an entry, and with it the markers and gates that it held up. */
void sw_ledger_remove(sw_entry *entry);

/* The sequence number of the newest entry so far. */
uint64_t sw_ledger_sequence(void);

/* Says that a task will do nothing more to its arrays. It comes before its successors may start. */
void sw_ledger_finish(sw_entry *entry);

/* The empty task that ends when all of a queue's gates have opened, or NULL if they have. */
struct starpu_task *sw_ledger_opening(const sw_queue *queue);

void sw_marker_release(sw_marker *marker);

/* What has not ended, oldest first. */
extern sw_link sw_ledger_entries;

/* Every wrapped array that is due; see sw_wrapping. */
extern sw_link sw_ledger_due;

/* Makes it due at the next wait on that queue, unless it is due already. */
void sw_ledger_make_due(sw_array *array, sw_queue *queue);

typedef struct sw_ledger_counts {
    size_t entries;
    size_t holds;
    uint64_t releases;
    atomic_size_t tasks; /* which may be read without the lock */
} sw_ledger_counts;
extern sw_ledger_counts sw_ledger_count;

typedef bool sw_condition(const void *context);

/* A thread that sleeps until `is_done`. If that depends on entries, `is_blocked` says whether any of them is
 * blocked, from the `blocked` fields of the entries, arrays, queues and runners. */
typedef struct sw_waiter {
    sw_condition *is_done;
    sw_condition *is_blocked;
    const void *context;
    sw_link link;
    uint64_t thread;
    bool has_holds;
    bool blocked;
    pthread_cond_t wake;
} sw_waiter;
extern sw_link sw_ledger_waiters;

/* Releases the lock until a listed waiter is woken. False once the deadline, if there is one, has passed. */
bool sw_ledger_sleep_once(sw_waiter *waiter, const struct timespec *deadline);

#endif
