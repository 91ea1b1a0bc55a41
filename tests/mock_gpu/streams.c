/* The mock's streams and events, each of which is the time at which it will be done. */
#include "tests/mock_gpu/mock.h"

#include <math.h>
#include <starpu.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct CUstream_st {
    _Atomic double done;
};

struct CUevent_st {
    struct CUstream_st stream;
};

static _Atomic double all_done;
static atomic_long live_events;

/* CUDA would keep leaked events unseen, until a long run ran out of memory. */
__attribute__((destructor)) static void check_events(void)
{
    if (live_events == 0 || starpu_is_initialized())
        return;
    fprintf(stderr, "the mock GPU has %ld events that were never destroyed\n", (long)live_events);
    abort();
}

double mock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

static struct CUstream_st *find(cudaStream_t stream)
{
    static struct CUstream_st standard;
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread ? &standard : stream;
}

void mock_occupy(cudaStream_t stream, double issued, double microseconds)
{
    const double done = fmax(find(stream)->done, issued) + microseconds;
    find(stream)->done = done;
    all_done = fmax(all_done, done);
}

static cudaError_t wait_until(double time)
{
    while (mock_now() < time)
        continue;
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    MOCK_TRY(mock_use());
    return wait_until(all_done);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags)
{
    MOCK_TRY(mock_use());
    (void)flags;
    *pStream = calloc(1, sizeof **pStream);
    return *pStream ? cudaSuccess : mock_fail(cudaErrorMemoryAllocation);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    MOCK_TRY(mock_start());
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    MOCK_TRY(mock_start());
    return mock_now() < find(stream)->done ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    MOCK_TRY(mock_start());
    return wait_until(find(stream)->done);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
    MOCK_TRY(mock_use());
    (void)flags;
    *event = calloc(1, sizeof **event);
    live_events += *event != NULL;
    return *event ? cudaSuccess : mock_fail(cudaErrorMemoryAllocation);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, 0);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    MOCK_TRY(mock_start());
    live_events -= event != NULL;
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    MOCK_TRY(mock_start());
    event->stream.done = fmax(find(stream)->done, mock_now());
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return cudaStreamQuery(&event->stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return cudaStreamSynchronize(&event->stream);
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    *ms = (float)((end->stream.done - start->stream.done) * 1e-3);
    return cudaEventQuery(end);
}
