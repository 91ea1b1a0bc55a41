/* What filters need of a selector. */
#ifndef SW_OPERATIONS_FILTER_SELECTOR_H
#define SW_OPERATIONS_FILTER_SELECTOR_H

#include "codelets/filter/layout.h"
#include "lib/runtime/submit.h"

#include <starweave/filter.h>

/* Checks the selector, adds its arrays and values after the operation's own, and describes it in the layout.
 * The selector gives the count, and must live until the submission. Returns the most that the count can be.
 */
uint64_t sw_op_selector(sw_op *op, const sw_selector *selector, sw_filter_layout *layout);

#endif
