/* A plan is what a GPU keeps of a sequence that it replays: how the steps depend on each other, where they
 * lie in the table, and their graph. */
#ifndef SW_BATCH_ANALYSIS_H
#define SW_BATCH_ANALYSIS_H

#include "codelets/batch/groups.h"
#include "codelets/batch/table.h"

typedef struct sw_step_set {
    uint64_t bits[SW_MOST_REPLAYED_STEPS / 64];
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
    sw_step_set follows;    /* the steps that must end first, less those that others imply */
    sw_step_set ancestors;  /* with those */
    sw_step_set reads;      /* the steps whose failure reaches it */
    sw_step_set dependants; /* and those that its own reaches */
    uint32_t offset;
    size_t scratch_offset;
    sw_clearing clearing;
    bool filters;          /* only running it tells its outputs' lengths, and whether they fit */
    sw_source *sources;    /* one per view if it is late, or else NULL */
    uint32_t planner;      /* if it is late, the step before which it is planned */
    sw_late_steps plans;   /* those that are planned before this one */
    const sw_group *group; /* that starts here, and is one kernel; or NULL */
} sw_member;

typedef struct sw_plan {
    uint32_t step_count;
    size_t table_bytes;
    size_t scratch_bytes;
    sw_gpu_graph graph;
    /* Hashes of what the captured kernels were given, and of the facts that they were chosen for. */
    uint64_t addresses;
    uint64_t facts;
    uint64_t capture_at; /* the sequence's run from which it may be captured again */
    unsigned captures;
    sw_member members[];
} sw_plan;

/* NULL without memory. It leaves the steps as sw_step_widen() does. */
sw_plan *sw_plan_create(const sw_run *run, uint32_t slot_count);

/* Makes one node of each group that has no late step and has not lost its trial. */
void sw_plan_fuse(sw_plan *plan, const sw_grouping *grouping);

void sw_plan_destroy(void *plan);

/* Gives a step the greatest count and lengths that it could have. */
void sw_step_widen(sw_step *step);

#endif
