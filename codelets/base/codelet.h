/* What an operation gives the runtime. Its folder defines one sw_codelet with SW_CODELET. */
#ifndef SW_BASE_CODELET_H
#define SW_BASE_CODELET_H

#include "codelets/base/cost.h"
#include "codelets/base/launch.h"
#include "codelets/base/team.h"

struct sw_batch;
struct sw_batch_step;

typedef struct sw_codelet {
    const char *name;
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
     * Or it may wait for anything at all. Such a step is a task by itself. */
    bool stands_alone;
    /* Only for messages, on the host, and before `cpu`. If it returns false, this step and the rest of its
     * batch have been submitted again, and must be passed over. */
    bool (*pass)(struct sw_batch *batch, struct sw_batch_step *step);
    sw_model model;
} sw_codelet;

/* The work of a step whose count and lengths are set. */
static inline double sw_step_work(const sw_codelet *codelet, const sw_step *step, sw_side side)
{
    if (codelet->work)
        return codelet->work(step, side);
    uint64_t bytes = 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        bytes += sw_views(step)[v].item_size;
    return (double)step->count * (double)(bytes > 0 ? bytes : sizeof(double));
}

/* For what only a build with a GPU back end has. */
#ifdef SW_WITH_GPU
#define SW_IF_GPU(expression) (expression)
#define SW_ONLY_WITH_GPU(call) (call)
#else
#define SW_IF_GPU(expression) 0
#define SW_ONLY_WITH_GPU(call) ((void)0)
#endif

/* SW_CODELET(gather, .cpu = ..., .gpu = SW_IF_GPU(...)) defines sw_gather_codelet. */
#define SW_CODELET(operation, ...) sw_codelet sw_##operation##_codelet = {.name = #operation, __VA_ARGS__}

#endif
