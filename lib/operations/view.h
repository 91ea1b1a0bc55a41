/* Views of arrays; see lib/runtime/kin.h. */
#ifndef SW_OPERATIONS_VIEW_H
#define SW_OPERATIONS_VIEW_H

#include <starweave/view.h>

/* For a runner that is about to be destroyed: submits the copies of what views of wrapped memory have
 * written. */
sw_status sw_views_complete_wrapped(sw_runner *runner);

#endif
