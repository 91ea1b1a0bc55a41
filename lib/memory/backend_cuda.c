#include "codelets/gpu/cuda/architectures.h"
#include "codelets/gpu/cuda/current_gpu.h"
#include "codelets/gpu/managed.h"
#include "lib/base/error.h"
#include "lib/memory/backend.h"

#include <pthread.h>
#include <stdio.h>

static pthread_once_t counted = PTHREAD_ONCE_INIT;
static int gpu_count;
static cudaError_t count_error;
static bool all_reach_pageable;

static void count_gpus(void)
{
    count_error = cudaGetDeviceCount(&gpu_count);
    if (count_error) {
        gpu_count = 0;
        (void)cudaGetLastError();
    }
    all_reach_pageable = gpu_count > 0;
    for (int device = 0; device < gpu_count; device++) {
        int reaches = 0;
        (void)cudaDeviceGetAttribute(&reaches, cudaDevAttrPageableMemoryAccess, device);
        all_reach_pageable &= reaches != 0;
    }
}

int sw_backend_count(const char **reason)
{
    pthread_once(&counted, count_gpus);
    if (count_error == cudaErrorInsufficientDriver)
        *reason = "no GPU is visible to this process: CUDA's driver is missing or too old";
    else if (count_error && count_error != cudaErrorNoDevice)
        *reason = cudaGetErrorString(count_error);
    else
        *reason = "no GPU is visible to this process";
    return gpu_count;
}

int sw_backend_recount(void)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess)
        return count;
    (void)cudaGetLastError();
    return 0;
}

void sw_backend_describe_pointer(const void *pointer, sw_pointer_info *info)
{
    pthread_once(&counted, count_gpus);
    struct cudaPointerAttributes found;
    if (gpu_count == 0 || !pointer)
        return;
    if (cudaPointerGetAttributes(&found, pointer) != cudaSuccess) {
        (void)cudaGetLastError();
        found.type = cudaMemoryTypeUnregistered;
    }
    if (found.type == cudaMemoryTypeUnregistered) {
        info->device_address = all_reach_pageable ? info->host_address : NULL;
        return;
    }
    info->kind = found.type == cudaMemoryTypeHost     ? SW_MEMORY_PINNED
                 : found.type == cudaMemoryTypeDevice ? SW_MEMORY_DEVICE
                                                      : SW_MEMORY_MANAGED;
    info->device = info->kind == SW_MEMORY_PINNED ? SW_HOST : found.device;
    // CUDA gives no device address to a thread that has not used a GPU yet.
    info->device_address = found.devicePointer ? found.devicePointer : (void *)pointer;
    if (info->kind == SW_MEMORY_DEVICE)
        info->host_address = NULL;
}

static sw_status report(const char *function, cudaError_t error)
{
    if (!error)
        return SW_OK;
    (void)cudaGetLastError();
    return SW_FAIL(error == cudaErrorMemoryAllocation ? SW_ERROR_MEMORY : SW_ERROR_DEVICE, "%s: CUDA: %s",
                   function, cudaGetErrorString(error));
}

static sw_status leave(const char *function, int previous, cudaError_t error)
{
    sw_gpu_leave(previous, error);
    return report(function, error);
}

static void spell_uuid(const cudaUUID_t *uuid, sw_device_info *info)
{
    char *end = info->uuid + snprintf(info->uuid, sizeof info->uuid, "GPU");
    for (int i = 0; i < (int)sizeof uuid->bytes; i++) {
        const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        end += snprintf(end, sizeof "-00", "%s%02x", starts_group ? "-" : "", (unsigned char)uuid->bytes[i]);
    }
}

static sw_status describe(const char *function, int device, sw_device_info *info)
{
    struct cudaDeviceProp found;
    SW_TRY(report(function, cudaGetDeviceProperties(&found, device)));
    *info = (sw_device_info){.compute_capability = 10 * found.major + found.minor,
                             .multiprocessors = found.multiProcessorCount,
                             .warp_size = found.warpSize,
                             .max_block_size = found.maxThreadsPerBlock,
                             .shared_memory_per_block = found.sharedMemPerBlock,
                             .shared_memory_per_block_opt_in = found.sharedMemPerBlockOptin,
                             .shared_memory_per_multiprocessor = found.sharedMemPerMultiprocessor,
                             .total_memory = found.totalGlobalMem,
                             .has_managed_memory = found.concurrentManagedAccess,
                             .reaches_pageable_memory = found.pageableMemoryAccess};
    snprintf(info->name, sizeof info->name, "%s", found.name);
    snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.0", (unsigned)found.pciDomainID,
             (unsigned char)found.pciBusID, (unsigned char)found.pciDeviceID);
    spell_uuid(&found.uuid, info);
    return SW_OK;
}

static sw_status memory(const char *function, int device, size_t *free_bytes, size_t *total_bytes)
{
    int previous = 0;
    const cudaError_t error = sw_gpu_enter(device, &previous);
    return leave(function, previous, error ? error : cudaMemGetInfo(free_bytes, total_bytes));
}

static sw_status set_current(const char *function, int device)
{
    return report(function, cudaSetDevice(device));
}

static sw_status get_current(const char *function, int *device)
{
    return report(function, cudaGetDevice(device));
}

static cudaError_t enter_for(sw_memory_kind kind, int device, int *previous)
{
    return kind == SW_MEMORY_PINNED ? sw_gpu_enter_any(previous) : sw_gpu_enter(device, previous);
}

static sw_status allocate(const char *function, sw_memory_kind kind, int device, size_t bytes, void **data)
{
    int previous = 0;
    cudaError_t error = enter_for(kind, device, &previous);
    if (!error)
        error = kind == SW_MEMORY_PINNED
                    ? cudaHostAlloc(data, bytes, cudaHostAllocPortable | cudaHostAllocMapped)
                : kind == SW_MEMORY_DEVICE ? cudaMalloc(data, bytes)
                                           : cudaMallocManaged(data, bytes, cudaMemAttachGlobal);
    return leave(function, previous, error);
}

static sw_status release(const char *function, sw_memory_kind kind, int device, void *data)
{
    int previous = 0;
    cudaError_t error = enter_for(kind, device, &previous);
    if (!error)
        error = kind == SW_MEMORY_PINNED ? cudaFreeHost(data) : cudaFree(data);
    // At exit CUDA may have gone first, and taken the memory with it.
    return leave(function, previous, error == cudaErrorCudartUnloading ? cudaSuccess : error);
}

/* cudaMemcpy() may return before a copy into a GPU has ended. */
static sw_status copy(const char *function, int device, void *dst, const void *src, size_t bytes)
{
    int previous = 0;
    cudaError_t error = sw_gpu_enter(device, &previous);
    if (!error)
        error = cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, cudaStreamPerThread);
    return leave(function, previous, error ? error : cudaStreamSynchronize(cudaStreamPerThread));
}

static sw_status prefetch(const char *function, int device, const void *data, size_t bytes, int place)
{
    int previous = 0;
    cudaError_t error = sw_gpu_enter(device, &previous);
    if (!error)
        error = sw_managed_prefetch(data, bytes, place, cudaStreamPerThread);
    return leave(function, previous, error);
}

static sw_status advise(const char *function, const void *data, size_t bytes, sw_advice advice, bool set,
                        int place)
{
    static const enum cudaMemoryAdvise known[][2] = {
        [SW_ADVICE_MOSTLY_READ] = {cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetReadMostly},
        [SW_ADVICE_PREFERRED_PLACE] = {cudaMemAdviseUnsetPreferredLocation,
                                       cudaMemAdviseSetPreferredLocation},
        [SW_ADVICE_ACCESSED_BY] = {cudaMemAdviseUnsetAccessedBy, cudaMemAdviseSetAccessedBy}};
    int previous = 0;
    cudaError_t error = sw_gpu_enter_any(&previous);
    if (!error)
        error = cudaMemAdvise(data, bytes, known[advice][set], sw_cuda_location(place));
    return leave(function, previous, error);
}

const sw_backend sw_gpu_backend = {.describe = describe,
                                   .runs_kernels = sw_kernels_run_on,
                                   .memory = memory,
                                   .set_current = set_current,
                                   .get_current = get_current,
                                   .allocate = allocate,
                                   .free = release,
                                   .copy = copy,
                                   .prefetch = prefetch,
                                   .advise = advise};
