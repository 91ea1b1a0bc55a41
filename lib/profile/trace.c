/* The trace that a program starts and stops by itself. */
#include "lib/base/closed.h"
#include "lib/profile/recorder.h"

/* Changed under the watch lock. */
static sw_recorder *_Atomic current;

sw_status sw_trace_start(const char *path, const sw_trace_options *options)
{
    SW_REQUIRE(path);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    const sw_trace_options defaults = {0};
    if (!options)
        options = &defaults;
    SW_TRY(sw_check_reserved(__func__, options->reserved, sizeof options->reserved));
    sw_recorder *recorder = NULL;
    SW_TRY(sw_recorder_create(__func__, path, options, &recorder));

    sw_watch_lock();
    const bool was_on = current != NULL;
    if (!was_on) {
        current = recorder;
        sw_watch_add(&recorder->listener);
    }
    sw_watch_unlock();
    if (!was_on)
        return SW_OK;
    sw_recorder_destroy(recorder);
    return SW_FAIL(SW_ERROR_STATE, "%s: a trace is on already", __func__);
}

sw_status sw_trace_stop(void)
{
    SW_REQUIRE_UNFORKED();
    sw_watch_lock();
    sw_recorder *recorder = atomic_exchange(&current, NULL);
    if (recorder)
        sw_watch_remove(&recorder->listener);
    sw_watch_unlock();
    if (!recorder)
        return SW_FAIL(SW_ERROR_STATE, "%s: no trace is on", __func__);
    const sw_status status = sw_recorder_write(__func__, recorder);
    sw_recorder_destroy(recorder);
    return status;
}

bool sw_trace_is_on(void)
{
    return current != NULL;
}
