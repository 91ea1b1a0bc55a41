/* The ledger lists everything that has been submitted and has not ended. Waits are answered from it, so
 * they never include another program's StarPU tasks, and one that could never end is refused. */
#ifndef SW_RUNTIME_LEDGER_H
#define SW_RUNTIME_LEDGER_H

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
    bool blocked;
} sw_entry;

typedef struct sw_hold {
    sw_entry entry;
    sw_job_array use;
    sw_link in_holds;
    pthread_t thread;
    unsigned node;
    struct CUstream_st *stream;
    struct sw_errand *errand; /* on a GPU: what the hold becomes at its release */
    bool granted;
} sw_hold;

typedef struct sw_marker {
    sw_entry entry;
    int references;
    bool complete;
    double time;                 /* of completion, in seconds */
    sw_link gates;               /* that wait for it */
    struct starpu_task *opening; /* which gated tasks depend on; submitted on completion */
    sw_link in_work;
} sw_marker;

typedef struct sw_gate {
    sw_entry entry;
    sw_marker *marker;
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

/* Every hold, oldest first. */
extern sw_link sw_ledger_holds;

void sw_marker_release(sw_marker *marker);

/* Gives a queue a run-time failure to report, unless it has an earlier one. */
void sw_queue_note_failure(sw_queue *queue, sw_failure *failure, sw_position at);

typedef bool sw_condition(const void *context);

/* Refuses a wait from inside a task, and one that the calling thread's own acquires block. `is_blocked`
 * answers the second from the `blocked` fields of the entries, arrays, queues and runners. */
sw_status sw_ledger_may_wait(const char *function, sw_condition *is_blocked, const void *context);

/* Waits until `is_done`, with the lock released meanwhile. */
void sw_ledger_sleep(sw_condition *is_done, const void *context);

/* Both of those, unless it is done already. */
sw_status sw_ledger_wait(const char *function, sw_condition *is_done, sw_condition *is_blocked,
                         const void *context);

/* Waits while too many tasks that can run are pending. The caller holds no lock. */
void sw_ledger_throttle(void);

#endif
