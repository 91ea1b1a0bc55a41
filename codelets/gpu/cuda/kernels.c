/* Programs go through CUDA's driver, which is opened on demand so that the library starts without one. They
 * are loaded apart from any context, so they outlive the device resets between one runner and the next. */
#include "codelets/gpu/gpu.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

#define DRIVER_FUNCTIONS(each)                                                                               \
    each(cuGetErrorString) each(cuKernelGetFunction) each(cuLaunchKernelEx) each(cuLibraryGetKernel)         \
        each(cuLibraryLoadData) each(cuLibraryUnload) each(cuOccupancyMaxPotentialBlockSize)
#define DECLARE(function) __typeof__(function) *function;
#define FIND(function) found = found && (driver.function = dlsym(driver.library, #function));

static struct {
    DRIVER_FUNCTIONS(DECLARE)
    void *library;
    bool is_open;
} driver;

static void open_driver(void)
{
    driver.library = dlopen("libcuda.so.1", RTLD_LAZY);
    bool found = driver.library != NULL;
    DRIVER_FUNCTIONS(FIND)
    driver.is_open = found;
}

static const char *load(int device, const void *image, const char *entry, sw_gpu_kernel *loaded)
{
    (void)device;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    if (!driver.is_open)
        return "the CUDA driver is older than release 12";

    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    CUresult result = driver.cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0);
    if (result == CUDA_SUCCESS)
        result = driver.cuLibraryGetKernel(&kernel, library, entry);
    if (result == CUDA_SUCCESS) {
        *loaded = kernel;
        return NULL;
    }
    if (library)
        driver.cuLibraryUnload(library);
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return text ? text : "an unknown CUDA error";
}

/* The driver's error numbers are the runtime's. */
static sw_gpu_error occupancy(sw_gpu_kernel kernel, int largest, int *block, int *blocks)
{
    CUfunction function = NULL;
    const CUresult result = driver.cuKernelGetFunction(&function, kernel);
    return (sw_gpu_error)(result ? result
                                 : driver.cuOccupancyMaxPotentialBlockSize(blocks, block, function, NULL, 0,
                                                                           largest));
}

static sw_gpu_error start(sw_gpu_kernel kernel, const sw_launch *launch, unsigned grid, unsigned block,
                          size_t shared_bytes, void **parameters)
{
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value = {.programmaticStreamSerializationAllowed = 1}};
    const CUlaunchConfig shape = {
        grid, 1, 1, block, 1, 1, (unsigned)shared_bytes, launch->stream, &early, launch->overlaps};
    return (sw_gpu_error)driver.cuLaunchKernelEx(&shape, kernel, parameters, NULL);
}

const sw_gpu_kernel_calls sw_gpu_kernels = {load, occupancy, start};
