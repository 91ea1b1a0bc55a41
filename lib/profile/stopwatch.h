/* Timing the work on a stream, with a pair of events. Without a stream it never runs. */
#ifndef SW_PROFILE_STOPWATCH_H
#define SW_PROFILE_STOPWATCH_H

#include "codelets/gpu/gpu.h"

typedef struct sw_stopwatch {
    sw_stream stream; /* NULL unless all has gone well so far */
    sw_gpu_event start;
    sw_gpu_event end;
} sw_stopwatch;

/* The stream's device must be current. */
void sw_stopwatch_create(sw_stopwatch *stopwatch, sw_stream stream);
void sw_stopwatch_start(sw_stopwatch *stopwatch);

/* Says whether there will be a reading. */
bool sw_stopwatch_stop(sw_stopwatch *stopwatch);

/* False while the work goes on, unless it `waits`. If the GPU has failed, the reading is 0. */
bool sw_stopwatch_read(const sw_stopwatch *stopwatch, bool waits, int64_t *nanoseconds);

void sw_stopwatch_free(sw_stopwatch *stopwatch);

#endif
