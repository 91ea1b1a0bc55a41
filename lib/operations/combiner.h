/* From the public scalars and reductions to what kernels are told of them. */
#ifndef SW_OPERATIONS_COMBINER_H
#define SW_OPERATIONS_COMBINER_H

#include "codelets/shared/combine/combiner.h"
#include "lib/runtime/submit.h"

#include <starweave/reduce.h>

sw_ranking sw_ranking_of(const sw_view *view, bool descending);

/* Refuses an unknown reduction, and a count unless `may_count`. */
void sw_op_expect_reduction(sw_op *op, sw_reduction reduction, bool may_count);

sw_combiner sw_combiner_of(const sw_view *view, sw_reduction reduction);

#endif
