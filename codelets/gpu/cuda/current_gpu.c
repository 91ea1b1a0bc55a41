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

cudaError_t sw_gpu_enter_any(int *previous)
{
    *previous = 0;
    int count = 0;
    (void)cudaGetDevice(previous);
    if (is_open(*previous) || cudaGetDeviceCount(&count) != cudaSuccess)
        return cudaSuccess;
    for (int device = 0; device < count; device++)
        if (is_open(device))
            return cudaSetDevice(device);
    return cudaSuccess;
}

void sw_gpu_leave(int previous, cudaError_t outcome)
{
    int current = previous;
    (void)cudaGetDevice(&current);
    if (current != previous && is_open(previous))
        (void)cudaSetDevice(previous);
    if (outcome != cudaSuccess)
        (void)cudaGetLastError();
}
