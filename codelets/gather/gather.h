/* Gathers items. Views: the indexes or pairs, the destination, then the sources. */
#ifndef SW_CODELETS_GATHER_H
#define SW_CODELETS_GATHER_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_gather_codelet;

void sw_gather_cpu(const sw_step *step, sw_team *team);
void sw_gather_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
