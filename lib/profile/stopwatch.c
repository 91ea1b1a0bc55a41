#include "lib/profile/stopwatch.h"

void sw_stopwatch_create(sw_stopwatch *stopwatch, sw_stream stream)
{
    *stopwatch = (sw_stopwatch){0};
    if (stream && !sw_gpu.create_timed_event(&stopwatch->start) &&
        !sw_gpu.create_timed_event(&stopwatch->end))
        stopwatch->stream = stream;
}

void sw_stopwatch_start(sw_stopwatch *stopwatch)
{
    if (stopwatch->stream && sw_gpu.record(stopwatch->start, stopwatch->stream))
        stopwatch->stream = NULL;
}

bool sw_stopwatch_stop(sw_stopwatch *stopwatch)
{
    return stopwatch->stream && !sw_gpu.record(stopwatch->end, stopwatch->stream);
}

bool sw_stopwatch_read(const sw_stopwatch *stopwatch, bool waits, int64_t *nanoseconds)
{
    if (waits)
        sw_gpu.await(stopwatch->end);
    else if (sw_gpu.is_pending(stopwatch->end))
        return false;
    *nanoseconds = sw_gpu.nanoseconds(stopwatch->start, stopwatch->end);
    return true;
}

void sw_stopwatch_free(sw_stopwatch *stopwatch)
{
    if (stopwatch->start)
        sw_gpu.destroy_event(stopwatch->start);
    if (stopwatch->end)
        sw_gpu.destroy_event(stopwatch->end);
}
