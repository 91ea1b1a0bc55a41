/* The mock's GPUs. SW_MOCK_GPUS says how many there are, and SW_MOCK_CAPABILITIES, such as "35 90", what they
 * are. */
#include "tests/mock_gpu/mock.h"

#include <stdlib.h>

static _Thread_local int current;
static _Thread_local cudaError_t last_error;

cudaError_t mock_fail(cudaError_t error)
{
    return last_error = error;
}

cudaError_t cudaGetLastError(void)
{
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

static int count_gpus(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    const char *text = getenv("SW_MOCK_GPUS");
    const long count = visible && !*visible ? 0 : text ? strtol(text, NULL, 10) : 1;
    return count < MOCK_MOST_GPUS ? (int)count : MOCK_MOST_GPUS;
}

static cudaError_t check(int device)
{
    return device >= 0 && device < count_gpus() ? cudaSuccess : mock_fail(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 0;
    MOCK_TRY(mock_start());
    *count = count_gpus();
    return *count ? cudaSuccess : mock_fail(cudaErrorNoDevice);
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    MOCK_TRY(check(device));
    MOCK_TRY(mock_open(device));
    current = device;
    return cudaSuccess;
}

cudaError_t mock_use(void)
{
    return mock_open(current);
}

static int capability_of(int device)
{
    const char *list = getenv("SW_MOCK_CAPABILITIES");
    long capability = 0;
    for (char *end = NULL; list && device >= 0; device--, list = end)
        capability = strtol(list, &end, 10);
    return capability ? (int)capability : 90;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    *prop = (struct cudaDeviceProp){.name = "Mock GPU",
                                    .uuid = {{(char)device}},
                                    .totalGlobalMem = MOCK_GPU_BYTES,
                                    .major = capability_of(device) / 10,
                                    .minor = capability_of(device) % 10,
                                    .multiProcessorCount = 1,
                                    .warpSize = 32,
                                    .maxThreadsPerBlock = 1024,
                                    .concurrentKernels = 1,
                                    .unifiedAddressing = 1,
                                    .pciBusID = device};
    return check(device);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    *value = attr == cudaDevAttrComputeCapabilityMajor   ? capability_of(device) / 10
             : attr == cudaDevAttrComputeCapabilityMinor ? capability_of(device) % 10
                                                         : attr == cudaDevAttrMultiProcessorCount;
    return check(device);
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    *canAccessPeer = device != peerDevice;
    return check(peerDevice);
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned int flags)
{
    (void)flags;
    return check(peerDevice);
}

cudaError_t cudaDeviceReset(void)
{
    mock_close(current);
    return check(current);
}
