#include "lib/base/closed.h"

#include "codelets/base/clock.h"
#include "codelets/base/team.h"

#include <starpu.h>
#include <unistd.h>

/* Nanoseconds. Another thread would take a refusal for a fault, and abort a process that is ending well. So
 * it gets one only if the process outlasts this, as it does when an exit handler joins that thread. */
static const int64_t grace = 5000000000;

_Atomic sw_phase sw_the_phase;
static _Thread_local bool is_exiting;
static _Thread_local bool is_admitted;
static _Thread_local bool runs_callbacks;
static int64_t closed_at;
static sw_status outcome;
static const char *outcome_text;

void sw_thread_runs_callbacks(void)
{
    runs_callbacks = true;
}

bool sw_thread_is_in_task(void)
{
    return starpu_worker_get_id() >= 0 || sw_team_is_member() || runs_callbacks;
}

bool sw_closed_to_this_thread(void)
{
    return sw_the_phase != SW_PHASE_FINISHING || is_exiting || !(is_admitted || sw_thread_is_in_task());
}

sw_status sw_closed_status(const char *function, sw_call_kind kind)
{
    if (sw_the_phase == SW_PHASE_FORKED)
        return kind == SW_CALL_ENDS
                   ? SW_OK
                   : SW_FAIL(
                         SW_ERROR_STATE,
                         "%s: this process was forked while its parent had workers, and has none of their "
                         "threads; fork before the first runner or after the last, or call exec",
                         function);
    while (!is_exiting && (sw_the_phase == SW_PHASE_FINISHING || sw_clock_nanoseconds() < closed_at + grace))
        usleep(10000);
    if (kind != SW_CALL_USES && sw_the_phase == SW_PHASE_FINISHED)
        return outcome == SW_OK ? SW_OK : SW_FAIL(outcome, "%s", outcome_text);
    return SW_FAIL(SW_ERROR_STATE,
                   "%s: the process is exiting, and its GPUs have been stopped%s; an exit handler that needs "
                   "them must be registered after the first runner is created",
                   function, sw_the_phase == SW_PHASE_ABANDONED ? " with work undone" : "");
}

void sw_closing_begin(void)
{
    is_exiting = true;
    sw_the_phase = SW_PHASE_FINISHING;
}

void sw_closing_end(bool finished, sw_status status, const char *failure)
{
    outcome = status;
    outcome_text = failure;
    closed_at = sw_clock_nanoseconds();
    sw_the_phase = finished ? SW_PHASE_FINISHED : SW_PHASE_ABANDONED;
}

void sw_closing_admit(void)
{
    is_admitted = true;
}

void sw_closing_stop_here(void)
{
    while (atomic_load_explicit(&sw_the_phase, memory_order_relaxed) >= SW_PHASE_FINISHED && !is_exiting)
        pause();
}
