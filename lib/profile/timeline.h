/* A timeline: the tasks and transfers of one run, as recorded or as read back from a file. */
#ifndef SW_PROFILE_TIMELINE_H
#define SW_PROFILE_TIMELINE_H

#include "lib/profile/labels.h"

#include <starweave/profile.h>

#define SW_NO_LANE UINT32_MAX

/* Times are from sw_clock_nanoseconds(). */
typedef struct sw_interval {
    int64_t start;
    int64_t end;
} sw_interval;

/* One run of one operation. */
typedef struct sw_step_record {
    uint64_t items;
    uint64_t grain;
    const char *obstacle; /* to fusing it with the step before, or NULL */
    uint32_t label;
    uint32_t grid;
    uint32_t block;
    uint16_t threads;
    uint8_t fused; /* how many steps ran as one with it, itself included; or 0 */
    bool failed;
} sw_step_record;

typedef enum sw_lane_kind {
    SW_LANE_CPU,
    SW_LANE_GPU,
    SW_LANE_TRANSFER,
    SW_LANE_KIND_COUNT
} sw_lane_kind;

/* As files spell them. */
extern const char *const sw_lane_kind_names[SW_LANE_KIND_COUNT];

typedef struct sw_lane {
    sw_lane_kind kind;
    char name[4 * SW_PROFILE_PLACE_SIZE];
} sw_lane;

typedef struct sw_array_use {
    uint64_t array;
    bool reads;
    bool writes;
} sw_array_use;

/* One step. A stored trace may have several that were timed together. */
typedef struct sw_task_record {
    uint64_t id;    /* rises in submission order */
    uint64_t batch; /* the same for steps that shared a StarPU task; or 0 */
    int64_t submitted;
    sw_interval span;
    size_t first_step;
    size_t first_use;
    uint32_t step_count;
    uint32_t use_count;
    uint32_t lane;
    bool critical; /* set by sw_timeline_analyse() */
} sw_task_record;

typedef struct sw_transfer_record {
    sw_interval span;
    uint64_t bytes;
    uint64_t array;
    uint32_t lane;
    bool is_sent;
    uint64_t message; /* the same at its other end, in another rank's timeline; or 0 */
} sw_transfer_record;

/* Task `to` waits for task `from`. Both are positions in `tasks`. */
typedef struct sw_edge {
    size_t from;
    size_t to;
} sw_edge;

/* It starts as zeros. */
typedef struct sw_timeline {
    char title[3 * SW_PROFILE_NAME_SIZE]; /* room for a name whose every byte has been replaced */
    uint64_t dropped;                     /* tasks and transfers that were not kept */
    bool is_rank;                         /* of an MPI job */
    int rank;
    int64_t epoch; /* time 0 on the job's clock */
    sw_labels labels;
    sw_labels obstacles;
    SW_VECTOR(sw_lane) lanes;
    SW_VECTOR(sw_task_record) tasks;
    SW_VECTOR(sw_step_record) steps;
    SW_VECTOR(sw_array_use) uses;
    SW_VECTOR(sw_transfer_record) transfers;

    /* Set by sw_timeline_analyse(). */
    int64_t origin;           /* the earliest time, which files show as 0 */
    SW_VECTOR(sw_edge) edges; /* ordered by `to` */
} sw_timeline;

/* The number of the lane with that name, which is added if it is new. SW_NO_LANE without memory. */
uint32_t sw_timeline_lane(sw_timeline *timeline, sw_lane_kind kind, const char *name);

/* Puts the tasks in submission order, and finds their dependencies and the critical path: the chain of
 * dependent tasks with the greatest run time. False without memory. */
bool sw_timeline_analyse(sw_timeline *timeline);

/* If these analysed runs are different ranks, puts them in that order, and gives them the same origin. */
void sw_timelines_align(sw_timeline *runs, size_t count);

/* Where the edges into `task` end, given that they begin at `first`. */
size_t sw_timeline_edges_end(const sw_timeline *timeline, size_t task, size_t first);

size_t sw_timeline_bytes(const sw_timeline *timeline);
void sw_timeline_free(sw_timeline *timeline);

#endif
