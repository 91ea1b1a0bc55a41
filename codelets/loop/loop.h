/* A user's kernel over a range. Its views are the kernel's arrays, and perhaps one more that gives the
 * count. Its values are an sw_loop, and then the kernel's. */
#ifndef SW_CODELETS_LOOP_H
#define SW_CODELETS_LOOP_H

#include "codelets/base/codelet.h"
#include "codelets/loop/shape.h"
#include "codelets/shared/kernel/call.h"
#include "codelets/shared/kernel/program.h"

/* The first is for a range or a shape of 2^32 points or more. */
#define SW_LARGE_LOOP_FRAME(threads_per_iteration)                                                           \
    "#define SW_THREADS_MAY_STOP\n#define SW_THREADS_PER_ITERATION " #threads_per_iteration "\n"             \
    "#include \"codelets/loop/frame.cuh\"\n"
#define SW_LOOP_FRAME(threads_per_iteration)                                                                 \
    "#define SW_SMALL_SHAPES\n" SW_LARGE_LOOP_FRAME(threads_per_iteration)

typedef struct sw_loop {
    sw_call call;
    sw_program *program;
    sw_loop_shape shape;
    unsigned threads_per_iteration; /* in that program */
    uint8_t padding[4];
} sw_loop;

extern sw_codelet sw_loop_codelet;

void sw_loop_cpu(const sw_step *step, sw_team *team);
size_t sw_loop_gpu_scratch(const sw_step *step);
void sw_loop_gpu(const sw_step *step, sw_launch *launch);

/* A launch's shape, for the loops of grid.cuh. */
typedef struct sw_grid {
    uint64_t blocks;
    unsigned threads;
    bool is_unrolled;
} sw_grid;

typedef struct sw_grid_request {
    uint64_t count;
    unsigned group; /* threads to an iteration */
    unsigned unroll;
} sw_grid_request;

sw_grid sw_plain_grid(sw_grid_request loop, const sw_tuning *requested, sw_occupancy best);
sw_grid sw_reducing_grid(sw_grid_request loop, const sw_tuning *requested, sw_occupancy best);

void sw_scratch_clear(void *scratch, size_t bytes, sw_launch *launch);

/* Where a reduction on several blocks counts those that are done. After a fault some may never be. */
uint32_t *sw_zeroed_block_count(void *scratch, bool may_fault, sw_launch *launch);

#endif
