/* Writing a kernel's body again, in its own language, with a check at each subscript that needs one. The text
 * calls what codelets/shared/kernel/checks.cuh defines for a GPU, and host_checks.h for a CPU. It expects
 * `sw_watch_of_NAME` and `sw_items_of_NAME` for each watched array, and sw_has_strayed() and sw_any_lane().
 */
#ifndef SW_JIT_INSTRUMENT_H
#define SW_JIT_INSTRUMENT_H

#include "lib/jit/subscripts.h"

typedef struct sw_instrumented {
    char *body;
    bool is_watched[SW_MAX_PARAMETERS];
    bool any_watched;
} sw_instrumented;

/* With `notes_writes` it also tells of each assignment to an item. Returns false without memory. Free `body`
 * either way. */
bool sw_instrument(const sw_kernel *kernel, bool notes_writes, sw_instrumented *result);

#endif
