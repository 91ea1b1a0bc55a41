/* What filters need of a selector. */
#ifndef SW_OPERATIONS_FILTER_SELECTOR_H
#define SW_OPERATIONS_FILTER_SELECTOR_H

#include "codelets/filter/layout.h"
#include "lib/runtime/op.h"

#include <starweave/filter.h>

/* Checks the selector, adds its arrays and values, and completes the layout. Both must live until the
 * operation is submitted. Where the layout has no lanes, the selector gives the count. */
void sw_op_selector(sw_op *op, const sw_selector *selector, sw_filter_layout *layout);

#endif
