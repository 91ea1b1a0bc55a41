#include "codelets/loop/loop.h"

/* A grid this many times what the GPU holds evens out the blocks' times, and still gives each thread of a
 * long loop several iterations for one reading of its arguments. */
enum {
    WAVES = 64
};

void sw_loop_gpu(const sw_step *step, sw_launch *launch)
{
    if (step->count == 0)
        return;
    sw_loop loop = *(const sw_loop *)sw_values(step);
    const sw_occupancy best = sw_program_occupancy(loop.program, launch);
    const unsigned block = launch->requested->block ? launch->requested->block : best.block;
    const uint64_t threads = sw_min(step->count, (uint64_t)best.block * best.blocks_per_machine * WAVES);
    const uint64_t grid = sw_min(
        launch->requested->grid ? launch->requested->grid : sw_divide_up(threads, block), INT32_MAX / block);
    const int rank = (int)(loop.call.kernel->kind - SW_KERNEL_LOOP_1D) + 1;
    sw_loop_point leap = sw_loop_point_at(&loop.shape, rank, (uint32_t)(grid * block));
    uint32_t values_at = (uint32_t)sw_values_offset(step->view_count) + loop.call.values_offset;
    sw_program_launch(loop.program, launch, grid, block, 0,
                      (void *[]){&launch->step, &values_at, &loop.shape, &leap});
}
