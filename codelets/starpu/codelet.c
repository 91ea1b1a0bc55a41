#include "codelets/starpu/codelet.h"

#include "codelets/starpu/job.h"

/* StarPU reads a codelet's memory node for each of a task's buffers, even where it names none, and so past
 * the end of the eight that it has room for. These zeros stand in. */
static int unnamed_nodes[SW_MOST_BUFFERS];

static int can_run(unsigned worker, struct starpu_task *task, unsigned implementation)
{
    (void)implementation;
    return worker < sw_worker_count && sw_job_suits(task->cl_arg, &sw_workers[worker]);
}

struct starpu_codelet sw_job_codelet = {.name = "starweave",
                                        .cpu_funcs = {sw_job_run_cpu},
                                        .can_execute = can_run,
                                        .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                        .dyn_nodes = unnamed_nodes,
                                        .model = &sw_perfmodel};

void sw_job_codelet_setup(void)
{
    if (sw_gpu_driver.implement)
        sw_gpu_driver.implement(&sw_job_codelet, sw_job_launch_gpu);
}
