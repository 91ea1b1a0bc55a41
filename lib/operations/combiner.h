/* Checking what an operation is asked to combine. */
#ifndef SW_OPERATIONS_COMBINER_H
#define SW_OPERATIONS_COMBINER_H

#include "codelets/shared/combine/choice.h"
#include "lib/runtime/submit.h"

#include <starweave/reduce.h>

/* Refuses an unknown reduction, and a count, a location or an exact sum unless `may_count`. */
void sw_op_expect_reduction(sw_op *op, sw_reduction reduction, bool may_count);

#endif
