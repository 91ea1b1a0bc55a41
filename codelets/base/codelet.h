/* What an operation gives the runtime. Its folder defines one sw_codelet with SW_CODELET. */
#ifndef SW_BASE_CODELET_H
#define SW_BASE_CODELET_H

#include "codelets/base/cost.h"
#include "codelets/base/launch.h"
#include "codelets/base/team.h"

#include <starpu.h>

typedef struct sw_codelet {
    /* Runs a step that has passed its checks, even if its count is 0. */
    void (*cpu)(const sw_step *step, sw_team *team);
    /* Launches such a step's kernels and returns without waiting. See launch.h. */
    void (*gpu)(const sw_step *step, sw_launch *launch);
    /* Optional. Bytes of scratch memory for any count up to step->count and any lengths up to the views'.
     * It is called at submission, when the views have no data, and their facts may yet grow. */
    size_t (*scratch)(const sw_step *step, sw_side side);
    /* Optional. The cost on a first run, as bytes of plain copying that take as long. The default is the
     * size of `count` items of every view. Measurements correct it from then on. */
    double (*work)(const sw_step *step, sw_side side);
    /* The `gpu` function needs the true count and values on the host, as CUB does, or cannot be captured.
     * Such a step never joins a CUDA graph. */
    bool stands_alone;
    sw_model model;
    struct starpu_codelet starpu;
} sw_codelet;

void sw_job_run_cpu(void *buffers[], void *argument);
void sw_job_launch_gpu(void *buffers[], void *argument);
int sw_job_can_run(unsigned worker, struct starpu_task *task, unsigned implementation);
extern struct starpu_perfmodel sw_perfmodel;

/* StarPU reads a codelet's memory node for each of a task's buffers, even where it names none, and so past
 * the end of the eight that it has room for. These zeros stand in. */
enum {
    SW_MOST_BUFFERS = 1 << 20
};
extern int sw_unnamed_nodes[SW_MOST_BUFFERS];

#ifdef SW_WITH_CUDA
#define SW_IF_GPU(function) function
#else
#define SW_IF_GPU(function) NULL
#endif

/* SW_CODELET(gather, .cpu = ..., .gpu = SW_IF_GPU(...)) defines sw_gather_codelet. */
#define SW_CODELET(operation, ...)                                                                           \
    sw_codelet sw_##operation##_codelet = {.starpu = {.name = #operation,                                    \
                                                      .cpu_funcs = {sw_job_run_cpu},                         \
                                                      .cuda_funcs = {SW_IF_GPU(sw_job_launch_gpu)},          \
                                                      .cuda_flags = {STARPU_CUDA_ASYNC},                     \
                                                      .can_execute = sw_job_can_run,                         \
                                                      .nbuffers = STARPU_VARIABLE_NBUFFERS,                  \
                                                      .dyn_nodes = sw_unnamed_nodes,                         \
                                                      .model = &sw_perfmodel},                               \
                                           __VA_ARGS__}

#endif
