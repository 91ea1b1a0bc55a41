/* Stable filters and partitions, in one pass over memory. layout.h describes their steps. */
#ifndef SW_CODELETS_FILTER_H
#define SW_CODELETS_FILTER_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"
#include "codelets/filter/layout.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_filter_codelet;
extern struct sw_codelet sw_filter_indexes_codelet;
extern struct sw_codelet sw_partition_codelet;
extern struct sw_codelet sw_for_kept_codelet;

/* The frame of the program that a layout with a user's kernel needs; see codelets/shared/kernel/program.h. */
const char *sw_filter_frame(const sw_filter_layout *layout, size_t item_size);

void sw_filter_cpu(const sw_step *step, sw_team *team);
void sw_filter_gpu(const sw_step *step, sw_launch *launch);

/* `threads` is the size of the largest team. */
size_t sw_filter_cpu_scratch(const sw_step *step, int threads);
size_t sw_filter_gpu_scratch(const sw_step *step);

SW_END_DECLS
#endif
