#include "codelets/gpu/cuda/current_gpu.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

/* The driver is not linked, so that the library loads where there is none. */
static void *driver;
static __typeof__(cuDeviceGet) *get_device;
static __typeof__(cuDevicePrimaryCtxGetState) *get_state;

static void open_driver(void)
{
    driver = dlopen("libcuda.so.1", RTLD_LAZY);
    get_device = driver ? dlsym(driver, "cuDeviceGet") : NULL;
    get_state = get_device ? dlsym(driver, "cuDevicePrimaryCtxGetState") : NULL;
}

static bool is_open(int number)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    CUdevice device = 0;
    unsigned flags = 0;
    int active = 0;
    return get_state && get_device(&device, number) == CUDA_SUCCESS &&
           get_state(device, &flags, &active) == CUDA_SUCCESS && active;
}

cudaError_t sw_cuda_enter(int device, int *previous)
{
    *previous = device == SW_ANY_GPU ? 0 : device;
    if (device == SW_CURRENT_GPU)
        return cudaSuccess;
    (void)cudaGetDevice(previous);
    if (device != SW_ANY_GPU)
        return cudaSetDevice(device);
    int count = 0;
    if (is_open(*previous) || cudaGetDeviceCount(&count) != cudaSuccess)
        return cudaSuccess;
    for (int other = 0; other < count; other++)
        if (is_open(other))
            return cudaSetDevice(other);
    return cudaSuccess;
}

sw_gpu_error sw_cuda_leave(int previous, cudaError_t outcome)
{
    int current = previous;
    if (previous != SW_CURRENT_GPU)
        (void)cudaGetDevice(&current);
    if (current != previous && is_open(previous))
        (void)cudaSetDevice(previous);
    return sw_cuda_checked(outcome);
}
