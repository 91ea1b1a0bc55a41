/* Scatters one array of bytes to several fields; of repeated indexes the last wins. fields.h describes the
 * views. */
#ifndef SW_CODELETS_UNPACK_H
#define SW_CODELETS_UNPACK_H

#include "codelets/shared/fields/fields.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_unpack_codelet;

size_t sw_unpack_cpu_scratch(const sw_step *step);
size_t sw_unpack_gpu_scratch(const sw_step *step);
void sw_unpack_cpu(const sw_step *step, sw_team *team);
void sw_unpack_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
