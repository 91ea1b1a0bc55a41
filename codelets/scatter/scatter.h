/* Scatters items; of repeated indexes the last wins. Views: the indexes or pairs, the source, then the
 * destinations. */
#ifndef SW_CODELETS_SCATTER_H
#define SW_CODELETS_SCATTER_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_scatter_codelet;

size_t sw_scatter_cpu_scratch(const sw_step *step);
size_t sw_scatter_gpu_scratch(const sw_step *step);
void sw_scatter_cpu(const sw_step *step, sw_team *team);
void sw_scatter_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
