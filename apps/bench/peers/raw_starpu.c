#include "apps/bench/peers/raw_starpu.h"

#include "apps/bench/peers/launches.h"

#include <starweave/starpu.h>
#include <string.h>

enum {
    VECTORS = 3
};

struct raw_gather {
    starpu_data_handle_t vectors[VECTORS];
    int worker;
};

static bench_problem problem_in(void *buffers[])
{
    return (bench_problem){.dst = (void *)STARPU_VECTOR_GET_PTR(buffers[0]),
                           .src = (void *)STARPU_VECTOR_GET_PTR(buffers[1]),
                           .second_src = (void *)STARPU_VECTOR_GET_PTR(buffers[2]),
                           .count = STARPU_VECTOR_GET_NX(buffers[2])};
}

static void run_on_cpu(void *buffers[], void *unused)
{
    (void)unused;
    const bench_problem problem = problem_in(buffers);
    cpu_loop_gather(&problem);
}

#ifdef SW_WITH_CUDA
static void launch_on_gpu(void *buffers[], void *unused)
{
    (void)unused;
    const bench_problem problem = problem_in(buffers);
    gpu_launch_gather(starpu_cuda_get_local_stream(), &problem);
}
#endif

static struct starpu_codelet codelet;

const char *raw_gather_open(sw_array *any, int device, const bench_problem *problem, raw_gather **gather)
{
    // A runner with an exposed array keeps its workers awake for other programs' tasks.
    starpu_data_handle_t exposed = NULL;
    if (sw_starpu_expose(any, &exposed) != SW_OK)
        return sw_last_error();
    raw_gather *opened = malloc(sizeof *opened);
    if (!opened)
        return "out of memory";

    codelet = (struct starpu_codelet){.nbuffers = VECTORS, .modes = {STARPU_W, STARPU_R, STARPU_R}};
    opened->worker = starpu_worker_get_by_type(STARPU_CPU_WORKER, 0);
    if (device < 0)
        codelet.cpu_funcs[0] = run_on_cpu;
#ifdef SW_WITH_CUDA
    if (device >= 0) {
        codelet.cuda_funcs[0] = launch_on_gpu;
        codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
        opened->worker = starpu_worker_get_by_devid(STARPU_CUDA_WORKER, device);
    }
#endif
    const int node = (int)starpu_worker_get_memory_node(opened->worker);
    const uint32_t count = (uint32_t)problem->count;
    starpu_vector_data_register(&opened->vectors[0], node, (uintptr_t)problem->dst, count, sizeof(double));
    starpu_vector_data_register(&opened->vectors[1], node, (uintptr_t)problem->src, count, sizeof(double));
    starpu_vector_data_register(&opened->vectors[2], node, (uintptr_t)problem->second_src, count,
                                sizeof(int32_t));
    *gather = opened;
    return NULL;
}

const char *raw_gather_submit(const raw_gather *gather)
{
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelet;
    memcpy((void *)task->handles, (const void *)gather->vectors, sizeof gather->vectors);
    // With one worker of its kind the scheduler has no choice, and stays in the path.
    task->execute_on_a_specific_worker =
        starpu_worker_get_count_by_type(starpu_worker_get_type(gather->worker)) > 1;
    task->workerid = gather->worker;
    const int error = starpu_task_submit(task);
    return error ? strerror(-error) : NULL;
}

const char *raw_gather_wait(void)
{
    const int error = starpu_task_wait_for_all();
    return error ? strerror(-error) : NULL;
}

void raw_gather_close(raw_gather *gather)
{
    for (int vector = 0; vector < VECTORS; vector++)
        starpu_data_unregister(gather->vectors[vector]);

    free(gather);
}
