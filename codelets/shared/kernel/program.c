/* Programs go through CUDA's driver, which is opened on demand so that the library starts without one. They
 * are loaded apart from any context, so they outlive the device resets between one runner and the next. */
#include "codelets/shared/kernel/program.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <starpu_config.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    LARGEST_DEFAULT_BLOCK = 256
};

typedef struct placed_program {
    _Atomic(CUkernel) kernel;
    _Atomic sw_occupancy occupancy;
    atomic_bool launched;
} placed_program;

struct sw_program {
    placed_program on[STARPU_MAXCUDADEVS];
};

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

sw_program *sw_program_create(void)
{
    return calloc(1, sizeof(sw_program));
}

const char *sw_program_load(sw_program *program, int device, const void *image, const char *entry)
{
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
        program->on[device].kernel = kernel;
        return NULL;
    }
    if (library)
        driver.cuLibraryUnload(library);
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return text ? text : "an unknown CUDA error";
}

bool sw_program_is_loaded(const sw_program *program, int device)
{
    return program->on[device].kernel != NULL;
}

/* The driver's error numbers are the runtime's. */
static void note(sw_launch *launch, CUresult result)
{
    if (!launch->error)
        launch->error = (int)result;
}

sw_occupancy sw_program_occupancy(sw_program *program, sw_launch *launch)
{
    placed_program *placed = &program->on[launch->device];
    sw_occupancy occupancy = placed->occupancy;
    if (occupancy.block)
        return occupancy;

    CUfunction function = NULL;
    int blocks = 0;
    int block = 0;
    note(launch, driver.cuKernelGetFunction(&function, placed->kernel));
    if (!launch->error)
        note(launch, driver.cuOccupancyMaxPotentialBlockSize(&blocks, &block, function, NULL, 0,
                                                             LARGEST_DEFAULT_BLOCK));
    if (launch->error || block == 0)
        return (sw_occupancy){1, 1};
    occupancy = (sw_occupancy){(unsigned)block, (unsigned)blocks};
    placed->occupancy = occupancy;
    return occupancy;
}

void sw_program_launch(sw_program *program, sw_launch *launch, uint64_t blocks, unsigned threads,
                       size_t shared_bytes, void **parameters)
{
    if (launch->error)
        return;
    placed_program *placed = &program->on[launch->device];
    if (!placed->launched)
        placed->launched = launch->unrepresentative = true;
    const unsigned grid = (unsigned)sw_max(1, sw_min(blocks, INT32_MAX));
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value = {.programmaticStreamSerializationAllowed = 1}};
    const CUlaunchConfig shape = {
        grid, 1, 1, threads, 1, 1, (unsigned)shared_bytes, launch->stream, &early, launch->overlaps};
    note(launch, driver.cuLaunchKernelEx(&shape, (CUfunction)placed->kernel, parameters, NULL));
    if (grid >= launch->grid) {
        launch->grid = grid;
        launch->block = threads;
    }
}
