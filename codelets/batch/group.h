/* A group is a job of several recorded steps. A CPU runs it like any job; a GPU runs it as a CUDA graph.
 * Its steps are shared by all its launches, which the arrays that it writes keep in order. */
#ifndef SW_BATCH_GROUP_H
#define SW_BATCH_GROUP_H

#include "codelets/batch/analysis.h"

/* Analyses a job whose steps' slots are final, and sets its methods, and their scratch offsets from
 * `scratch`, which has each one's need. Returns the bytes of scratch memory that the job takes in `total`, or
 * NULL without memory. */
sw_group *sw_group_create(sw_job *job, const size_t *scratch, size_t *total);
void sw_group_destroy(sw_group *group);

/* Microseconds that a GPU takes for the bytes of one step in a group. */
double sw_group_streaming_time(double bytes);

/* Microseconds that a GPU takes for the group's launches, beyond those times. */
double sw_group_latency(const sw_group *group);

/* Microseconds that a GPU will spend on capturing the group before it can run it. */
double sw_group_setup_time(const sw_group *group);

#endif
