/* The mock's memory: blocks of the host's, each remembered with its kind. */
#include "tests/mock_gpu/mock.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 256,
    POISON = 0xA5,
    MOST_POISONED = 64 << 20
};

/* Microseconds, and bytes per microsecond. */
static const double copy_latency = 8;
static const double bus_rate = 50e3;

typedef struct block {
    uintptr_t start;
    size_t bytes;
    enum cudaMemoryType type;
    int device;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks;
static atomic_size_t used[MOCK_MOST_GPUS];

/* Blocks that overlap count as equal. */
static int compare(const void *one, const void *other)
{
    const block *a = one;
    const block *b = other;
    return a->start + a->bytes <= b->start ? -1 : b->start + b->bytes <= a->start;
}

static bool remember(void *data, size_t bytes, enum cudaMemoryType type)
{
    block *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (block){.start = (uintptr_t)data, .bytes = bytes ? bytes : 1, .type = type};
    cudaGetDevice(&added->device);
    pthread_mutex_lock(&lock);
    block *const *found = (block *const *)tsearch(added, &blocks, compare);
    const bool is_new = found && *found == added;
    pthread_mutex_unlock(&lock);
    if (!is_new)
        free(added);
    else if (type == cudaMemoryTypeDevice)
        used[added->device] += added->bytes;
    return is_new;
}

static block look_up(const void *data, bool forgets)
{
    block result = {.start = (uintptr_t)data, .bytes = 1, .type = cudaMemoryTypeUnregistered};
    pthread_mutex_lock(&lock);
    block *const *found = (block *const *)tfind(&result, &blocks, compare);
    block *known = found ? *found : NULL;
    if (known)
        result = *known;
    if (known && forgets) {
        tdelete(known, &blocks, compare);
        free(known);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static cudaError_t allocate(void **data, size_t bytes, enum cudaMemoryType type)
{
    if (posix_memalign(data, ALIGNMENT, bytes ? bytes : 1) != 0)
        return mock_fail(cudaErrorMemoryAllocation);
    memset(*data, POISON, bytes < MOST_POISONED ? bytes : MOST_POISONED);
    if (remember(*data, bytes, type))
        return cudaSuccess;
    free(*data);
    return mock_fail(cudaErrorMemoryAllocation);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    MOCK_TRY(mock_use());
    int device = 0;
    cudaGetDevice(&device);
    *total = MOCK_GPU_BYTES;
    *free = MOCK_GPU_BYTES - used[device];
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    MOCK_TRY(mock_use());
    size_t room = 0;
    size_t total = 0;
    cudaMemGetInfo(&room, &total);
    return size > room ? mock_fail(cudaErrorMemoryAllocation) : allocate(devPtr, size, cudaMemoryTypeDevice);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned int flags)
{
    MOCK_TRY(mock_use());
    (void)flags;
    return allocate(pHost, size, cudaMemoryTypeHost);
}

cudaError_t cudaFree(void *devPtr)
{
    MOCK_TRY(mock_use());
    const block freed = look_up(devPtr, true);
    if (devPtr && freed.type == cudaMemoryTypeUnregistered)
        return mock_fail(cudaErrorInvalidValue);
    if (freed.type == cudaMemoryTypeDevice)
        used[freed.device] -= freed.bytes;
    free(devPtr);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr)
{
    return cudaFree(ptr);
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned int flags)
{
    MOCK_TRY(mock_use());
    (void)flags;
    return remember(ptr, size, cudaMemoryTypeHost) ? cudaSuccess
                                                   : mock_fail(cudaErrorHostMemoryAlreadyRegistered);
}

cudaError_t cudaHostUnregister(void *ptr)
{
    MOCK_TRY(mock_use());
    return look_up(ptr, true).type == cudaMemoryTypeHost ? cudaSuccess
                                                         : mock_fail(cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    const block found = look_up(ptr, false);
    *attributes = (struct cudaPointerAttributes){
        .type = found.type,
        .device = found.device,
        .devicePointer = found.type == cudaMemoryTypeUnregistered ? NULL : (void *)ptr,
        .hostPointer = found.type == cudaMemoryTypeDevice ? NULL : (void *)ptr};
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    MOCK_TRY(mock_use());
    (void)kind;
    mock_occupy(stream, mock_now(), copy_latency + (double)count / bus_rate);
    memcpy(dst, src, count);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    cudaMemcpyAsync(dst, src, count, kind, NULL);
    return cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t count,
                                cudaStream_t stream)
{
    (void)dstDevice, (void)srcDevice;
    return cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    (void)dstDevice, (void)srcDevice;
    return cudaMemcpy(dst, src, count, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    MOCK_TRY(mock_use());
    memset(devPtr, value, count);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    (void)stream;
    return cudaMemset(devPtr, value, count);
}
