/* Gathers the listed items of several fields into one array of bytes. fields.h describes the views. */
#ifndef SW_CODELETS_PACK_H
#define SW_CODELETS_PACK_H

#include "codelets/shared/fields/fields.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_pack_codelet;

void sw_pack_cpu(const sw_step *step, sw_team *team);
void sw_pack_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
