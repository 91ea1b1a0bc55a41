/* Copies `count` items. Views: the destination, then the source. Either may be a range. */
#ifndef SW_CODELETS_COPY_H
#define SW_CODELETS_COPY_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_copy_codelet;

void sw_copy_cpu(const sw_step *step, sw_team *team);
void sw_copy_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
