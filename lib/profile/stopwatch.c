#include "lib/profile/stopwatch.h"

#include <stddef.h>

#ifdef SW_WITH_CUDA
#include <cuda_runtime_api.h>

/* A failure here must not be taken for that of the next kernel that this thread launches. */
static bool succeeds(cudaError_t error)
{
    if (error != cudaSuccess)
        (void)cudaGetLastError();
    return error == cudaSuccess;
}

void sw_stopwatch_create(sw_stopwatch *stopwatch, cudaStream_t stream)
{
    *stopwatch = (sw_stopwatch){0};
    if (stream && succeeds(cudaEventCreate(&stopwatch->start)) && succeeds(cudaEventCreate(&stopwatch->end)))
        stopwatch->stream = stream;
}

void sw_stopwatch_start(sw_stopwatch *stopwatch)
{
    if (stopwatch->stream && !succeeds(cudaEventRecord(stopwatch->start, stopwatch->stream)))
        stopwatch->stream = NULL;
}

bool sw_stopwatch_stop(sw_stopwatch *stopwatch)
{
    return stopwatch->stream && succeeds(cudaEventRecord(stopwatch->end, stopwatch->stream));
}

bool sw_stopwatch_read(const sw_stopwatch *stopwatch, bool waits, int64_t *nanoseconds)
{
    const cudaError_t state = waits ? cudaEventSynchronize(stopwatch->end) : cudaEventQuery(stopwatch->end);
    if (state == cudaErrorNotReady)
        return false;
    float milliseconds = 0;
    const bool timed =
        succeeds(state) && succeeds(cudaEventElapsedTime(&milliseconds, stopwatch->start, stopwatch->end));
    *nanoseconds = timed ? (int64_t)(milliseconds * 1e6) : 0;
    return true;
}

void sw_stopwatch_free(sw_stopwatch *stopwatch)
{
    if (stopwatch->start)
        succeeds(cudaEventDestroy(stopwatch->start));
    if (stopwatch->end)
        succeeds(cudaEventDestroy(stopwatch->end));
}

#else

void sw_stopwatch_create(sw_stopwatch *stopwatch, struct CUstream_st *stream)
{
    (void)stream;
    *stopwatch = (sw_stopwatch){0};
}

void sw_stopwatch_start(sw_stopwatch *stopwatch)
{
    (void)stopwatch;
}

bool sw_stopwatch_stop(sw_stopwatch *stopwatch)
{
    (void)stopwatch;
    return false;
}

bool sw_stopwatch_read(const sw_stopwatch *stopwatch, bool waits, int64_t *nanoseconds)
{
    (void)stopwatch;
    (void)waits;
    *nanoseconds = 0;
    return true;
}

void sw_stopwatch_free(sw_stopwatch *stopwatch)
{
    (void)stopwatch;
}

#endif
