/* The one way in for operations: the checks that need the submission order, aliasing, and planned lengths. */
#ifndef SW_RUNTIME_SUBMIT_H
#define SW_RUNTIME_SUBMIT_H

#include "lib/runtime/op.h"

/* Submits or records a described operation, or returns its first failed check. */
sw_status sw_op_submit(sw_op *op) SW_PRIVATE(op_submit);

/* Order lock. Gives a never-written array its first contents. */
sw_status sw_submit_zeros(sw_queue *queue, sw_array *array);

/* Order lock. Submits a copy between kin at once, even if its queue is recording; see kin.h. */
sw_status sw_submit_between_kin(const sw_op *op);

#endif
