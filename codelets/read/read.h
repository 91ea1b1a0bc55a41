/* Copies a short range, which is the only view, to the outcome's `items`. Outside a graph, a GPU then sets
 * `has_ended`. */
#ifndef SW_CODELETS_READ_H
#define SW_CODELETS_READ_H

#include "codelets/base/launch.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_read_codelet;

void sw_read_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
