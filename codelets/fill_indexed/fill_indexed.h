/* Sets listed items to the step's value. Views: the indexes or pairs, then the destinations. */
#ifndef SW_CODELETS_FILL_INDEXED_H
#define SW_CODELETS_FILL_INDEXED_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_fill_indexed_codelet;

void sw_fill_indexed_cpu(const sw_step *step, sw_team *team);
void sw_fill_indexed_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
