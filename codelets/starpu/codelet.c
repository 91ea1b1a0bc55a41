/* The one StarPU codelet, and the costs that it gives StarPU's schedulers. */
#include "codelets/starpu/job.h"

/* StarPU's own time per task, in microseconds. */
static double overhead(sw_side side)
{
    return side == SW_SIDE_CPU ? 7 : 6 + sw_gpu_latency;
}

double sw_job_expected_time(const sw_job *job, sw_side side)
{
    return overhead(side) + job->estimate.time[side];
}

double sw_job_best_case(const sw_job *job, sw_side side)
{
    return overhead(side) + job->estimate.best_case[side];
}

static double cost(struct starpu_task *task, struct starpu_perfmodel_arch *arch, unsigned implementation)
{
    (void)implementation;
    const sw_job *job = task->cl_arg;
    const sw_side side = arch->devices[0].type == sw_gpu_driver.worker ? SW_SIDE_GPU : SW_SIDE_CPU;
    return sw_job_expected_time(job, side) + job->bias[side];
}

/* A function per architecture needs no calibration and no model files, and is the one kind that every
 * built-in scheduler accepts. */
static struct starpu_perfmodel perfmodel = {
    .type = STARPU_PER_ARCH, .arch_cost_function = cost, .symbol = "starweave"};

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
                                        .model = &perfmodel};

void sw_job_codelet_setup(void)
{
    if (sw_gpu_driver.implement)
        sw_gpu_driver.implement(&sw_job_codelet, sw_job_launch_gpu);
}
