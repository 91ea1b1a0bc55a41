/* How a group's steps learn their lengths on a GPU, where no host code runs between them.
 *
 * Before each launch the host plans every step as if none failed, and the graph's first node uploads the
 * result as a table. That leaves two things to the GPU. A failure halts the steps that depend on it, through
 * the step's list of dependants. And a late step, one with a length that a filter in the group decides, is
 * planned again by a small kernel once that filter has run. The last node downloads the outcomes, from which
 * the host works out exactly what happened. */
#ifndef SW_BATCH_TABLE_H
#define SW_BATCH_TABLE_H

#include "codelets/base/launch.h"

enum {
    SW_NO_STEP = UINT16_MAX,
    SW_MOST_PLANNED_TOGETHER = 16
};

/* Where a late step's view gets its length, if the host cannot know it. These follow the step in the table.
 */
typedef struct sw_source {
    uint32_t step_offset; /* in the table, or 0 for a length that the host knows */
    uint32_t view : 31;
    uint32_t filters : 1; /* that step must have run; for any other it is enough that it is planned */
} sw_source;

/* The late steps that one kernel plans, in their order. */
typedef struct sw_late_steps {
    uint32_t count;
    uint32_t offsets[SW_MOST_PLANNED_TOGETHER];
} sw_late_steps;

SW_BEGIN_DECLS

/* These launch kernels. Sizes and offsets are multiples of 16. */
void sw_group_copy_table(void *dst, const void *src, size_t bytes, const sw_clearing *clearings,
                         size_t clearing_count, const sw_launch *launch);
void sw_group_plan_late(char *table, const sw_late_steps *steps, const sw_launch *launch);

SW_END_DECLS
#endif
