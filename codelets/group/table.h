/* How a group's steps learn their lengths on a GPU, where no host code runs between them.
 *
 * Before each launch the host plans every step as if none failed, and the graph's first node uploads the
 * result as a table. That leaves two things to the GPU. An index fault halts the steps that depend on it,
 * through the step's list of dependants. And a late step, one with a length that a filter in the group
 * decides, is planned again by a one-thread kernel just before it. The last node downloads the outcomes, from
 * which the host works out exactly what happened. */
#ifndef SW_CODELETS_GROUP_TABLE_H
#define SW_CODELETS_GROUP_TABLE_H

#include "codelets/core/launch.h"

enum {
    SW_NO_STEP = UINT16_MAX
};

/* Where a view's length comes from, if the host cannot know it. */
typedef struct sw_source {
    uint32_t step_offset; /* in the table, or 0 for a length that the host knows */
    uint32_t view;
} sw_source;

#ifdef __cplusplus
extern "C" {
#endif

/* These launch kernels. Sizes and offsets are multiples of 16. */
void sw_group_copy_table(void *dst, const void *src, size_t bytes, const sw_launch *launch);
void sw_group_plan_late(char *table, uint32_t step_offset, uint32_t sources_offset, const sw_launch *launch);

#ifdef __cplusplus
}
#endif
#endif
