/* The insides of a group: how its steps depend on each other, and where they lie in its table. */
#ifndef SW_CODELETS_GROUP_ANALYSIS_H
#define SW_CODELETS_GROUP_ANALYSIS_H

#include "codelets/group/group.h"
#include "codelets/group/table.h"

typedef struct sw_step_set {
    uint64_t bits[SW_GROUP_MOST_STEPS / 64];
} sw_step_set;

static inline bool sw_step_set_has(const sw_step_set *set, uint32_t step)
{
    return set->bits[step / 64] >> step % 64 & 1;
}

typedef struct sw_member {
    sw_step_set follows; /* the steps that must end first, less those that others imply */
    sw_step_set reads;   /* the steps whose failure reaches it */
    uint32_t offset;
    uint32_t sources_offset;
    sw_source *sources; /* one per view if it is late, or else NULL */
    bool uncertain;     /* only the GPU will know its outputs' lengths */
} sw_member;

struct sw_group {
    sw_member *members;
    uint32_t step_count;
    /* The table starts with the outcomes. */
    size_t outcome_bytes;
    size_t table_bytes;
    atomic_bool was_captured;
    struct sw_instance *instances[STARPU_NMAXWORKERS];
};

/* Frees one worker's CUDA graph. */
void sw_instance_destroy(struct sw_instance *instance);

#endif
