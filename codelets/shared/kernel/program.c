#include "codelets/shared/kernel/program.h"

#include "codelets/gpu/driver.h"
#include "codelets/gpu/gpu.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    LARGEST_DEFAULT_BLOCK = 256
};

typedef struct placed_program {
    _Atomic sw_gpu_kernel kernel;
    _Atomic sw_occupancy occupancy;
    atomic_bool launched;
} placed_program;

struct sw_program {
    placed_program on[SW_MOST_GPUS];
};

sw_program *sw_program_create(void)
{
    return calloc(1, sizeof(sw_program));
}

const char *sw_program_load(sw_program *program, int device, const void *image, const char *entry)
{
    sw_gpu_kernel kernel = NULL;
    const char *error = sw_gpu_kernels.load(device, image, entry, &kernel);
    program->on[device].kernel = kernel;
    // cppcheck-suppress returnDanglingLifetime ; the text does not point into the kernel
    return error;
}

bool sw_program_is_loaded(const sw_program *program, int device)
{
    return program->on[device].kernel != NULL;
}

sw_occupancy sw_program_occupancy(sw_program *program, sw_launch *launch)
{
    placed_program *placed = &program->on[launch->device];
    sw_occupancy occupancy = placed->occupancy;
    if (occupancy.block)
        return occupancy;

    int blocks = 0;
    int block = 0;
    if (!launch->error)
        launch->error = sw_gpu_kernels.occupancy(placed->kernel, LARGEST_DEFAULT_BLOCK, &block, &blocks);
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
    launch->error = sw_gpu_kernels.launch(placed->kernel, launch, grid, threads, shared_bytes, parameters);
    if (grid >= launch->grid) {
        launch->grid = grid;
        launch->block = threads;
    }
}
