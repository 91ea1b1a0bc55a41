/* The runtime's one observer. It tells its listeners, the profile and the traces, of finished steps and
 * transfers on one clock, which outlives restarts of StarPU. With no listener it is not installed. */
#ifndef SW_PROFILE_WATCH_H
#define SW_PROFILE_WATCH_H

#include "lib/profile/timeline.h"
#include "lib/runtime/task.h"

/* "cpu:0" or "cuda:0" for a worker, and "host:0", "cuda:0" or "disk:0" for a memory. */
typedef struct sw_place {
    char text[SW_PROFILE_PLACE_SIZE];
} sw_place;

typedef struct sw_step_report {
    const sw_task *task;
    const sw_batch_step *step;
    bool is_first; /* that is reported of its task */
    sw_interval span;
    int64_t submitted; /* or the start, if nobody watched then */
} sw_step_report;

enum {
    SW_OTHER_RANKS = STARPU_MAXNODES, /* stands where a memory node would */
    SW_ROUTE_ENDS
};

typedef struct sw_transfer_report {
    unsigned from; /* memory nodes */
    unsigned to;
    uint64_t bytes;
    uint64_t array;
    uint64_t message;    /* see sw_observer */
    const void *wrapped; /* its memory, if that is the user's */
    bool goes_home;      /* to that memory */
    sw_interval span;
} sw_transfer_report;

/* Its functions are called under the watch lock. */
typedef struct sw_listener {
    /* `sw_workers` is filled in: called when the listener is added, and after each later start of StarPU. */
    void (*workers_started)(struct sw_listener *listener);
    /* It has one of these two. Steps are timed only while a listener has the first. */
    void (*step_ended)(struct sw_listener *listener, const sw_step_report *report);
    void (*job_ended)(struct sw_listener *listener, const sw_job *job, sw_interval span);
    void (*transfer_ended)(struct sw_listener *listener, const sw_transfer_report *report);
    sw_link link;
} sw_listener;

/* Guards the listeners and all that they keep. Taking it first reports the transfers that have ended. */
void sw_watch_lock(void);
void sw_watch_unlock(void);

/* Watch lock. */
void sw_watch_add(sw_listener *listener);
void sw_watch_remove(sw_listener *listener);

/* After the workers have started, and before they stop. */
void sw_watch_attach(void);
void sw_watch_detach(void);

sw_place sw_place_of_worker(const sw_worker *worker);
sw_place sw_place_of_node(unsigned node);

/* Describes a step of a finished task, and adds its label as sw_labels_add() does. `obstacles` gets to own
 * the text of its obstacle. */
sw_step_record sw_record_step(const sw_batch_step *ran, sw_labels *labels, size_t label_limit,
                              sw_labels *obstacles);

#endif
