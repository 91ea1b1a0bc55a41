/* The insides of a group: how its steps depend on each other, and where they lie in its table. */
#ifndef SW_BATCH_ANALYSIS_H
#define SW_BATCH_ANALYSIS_H

#include "codelets/batch/table.h"
#include "codelets/starpu/job.h"

enum {
    SW_GROUP_MOST_STEPS = 256,
    SW_TABLE_ALIGNMENT = 16
};

typedef struct sw_step_set {
    uint64_t bits[SW_GROUP_MOST_STEPS / 64];
} sw_step_set;

static inline bool sw_step_set_has(const sw_step_set *set, uint32_t step)
{
    return set->bits[step / 64] >> step % 64 & 1;
}

static inline void sw_step_set_add(sw_step_set *set, uint32_t step)
{
    set->bits[step / 64] |= 1ULL << step % 64;
}

typedef struct sw_member {
    sw_step_set follows;   /* the steps that must end first, less those that others imply */
    sw_step_set ancestors; /* with those */
    sw_step_set reads;     /* the steps whose failure reaches it */
    uint32_t depth;        /* the length of the longest chain of its ancestors */
    uint32_t offset;
    double latency;      /* microseconds from the launch to its end, were there no bytes to move */
    bool filters;        /* only running it tells its outputs' lengths, and whether they fit */
    sw_source *sources;  /* one per view if it is late, or else NULL */
    uint32_t planner;    /* if it is late, the step before which it is planned */
    sw_late_steps plans; /* those that are planned before this one */
} sw_member;

typedef struct sw_group {
    sw_member *members;
    uint32_t step_count;
    double latency;
    /* The table starts with the outcomes. */
    size_t outcome_bytes;
    size_t table_bytes;
    struct sw_waves *waves;
    atomic_bool was_captured;
    struct sw_instance *instances[STARPU_NMAXWORKERS];
} sw_group;

/* Fills in the members, which start as zeros, the latency and the sizes. False without memory. */
bool sw_group_analyse(sw_group *group, const sw_job *job);

#endif
