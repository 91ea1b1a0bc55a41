/* When the library is closed to calls: in a child of fork, which has StarPU's state but none of its threads,
 * and at exit, once the GPUs have been stopped ahead of CUDA's own teardown. It never opens again. */
#ifndef SW_BASE_CLOSED_H
#define SW_BASE_CLOSED_H

#include "lib/base/error.h"

typedef enum sw_phase {
    SW_PHASE_OPEN,
    SW_PHASE_FORKED,
    SW_PHASE_FINISHING, /* exit() waits for pending work, which may still call the library */
    SW_PHASE_FINISHED,
    SW_PHASE_ABANDONED /* exit() has left work undone */
} sw_phase;

extern _Atomic sw_phase sw_the_phase SW_PRIVATE(the_phase);

typedef enum sw_call_kind {
    SW_CALL_USES,  /* is refused */
    SW_CALL_WAITS, /* is refused in a child; at exit it says how the pending work ended */
    SW_CALL_ENDS   /* a destroy or release: succeeds in a child; at exit it is like a wait */
} sw_call_kind;

/* From now on the calling thread runs host callbacks, and so counts as being in a task. */
void sw_thread_runs_callbacks(void);
bool sw_thread_is_in_task(void);
bool sw_closed_to_this_thread(void) SW_PRIVATE(closed_to_this_thread);
sw_status sw_closed_status(const char *function, sw_call_kind kind) SW_PRIVATE(closed_status);

static inline bool sw_is_closed(void)
{
    return atomic_load_explicit(&sw_the_phase, memory_order_relaxed) != SW_PHASE_OPEN &&
           sw_closed_to_this_thread();
}

/* Every public function has this before it takes a lock of the runtime's, or calls StarPU. */
#define SW_REQUIRE_OPEN_IN(function, kind)                                                                   \
    do {                                                                                                     \
        if (sw_is_closed())                                                                                  \
            return sw_closed_status(function, kind);                                                         \
    } while (0)
#define SW_REQUIRE_OPEN(kind) SW_REQUIRE_OPEN_IN(__func__, kind)

/* For those that only read what has been recorded, which they still can at exit. */
#define SW_REQUIRE_UNFORKED()                                                                                \
    do {                                                                                                     \
        if (sw_the_phase == SW_PHASE_FORKED)                                                                 \
            return sw_closed_status(__func__, SW_CALL_USES);                                                 \
    } while (0)

/* On the thread that has called exit(). `status` and `failure` are the first error of finished work. */
void sw_closing_begin(void);
void sw_closing_end(bool finished, sw_status status, const char *failure);

/* Keeps the library open to the calling thread while it is finishing. */
void sw_closing_admit(void);

/* Once exit() has stopped waiting for work, this never returns: a worker's next step might call CUDA. */
void sw_closing_stop_here(void);

#endif
