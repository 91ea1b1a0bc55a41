/* The costs that StarPU's schedulers are given. A function per architecture needs no calibration and no
 * model files, and is the one kind that every built-in scheduler accepts. */
#include "codelets/starpu/job.h"

/* StarPU's own time per task, in microseconds. */
static const double task_overhead[SW_SIDE_COUNT] = {[SW_SIDE_CPU] = 7, [SW_SIDE_GPU] = 6};

double sw_job_expected_time(const sw_job *job, sw_side side)
{
    return task_overhead[side] +
           (1 + job->extra_rounds) *
               sw_model_predict(job->model, side, sw_placement_threads(&job->placement), job->work[side]);
}

double sw_job_best_case(const sw_job *job, sw_side side)
{
    return task_overhead[side] +
           (1 + job->extra_rounds) *
               sw_model_best_case(job->model, side, sw_placement_threads(&job->placement), job->work[side]);
}

static double cost(struct starpu_task *task, struct starpu_perfmodel_arch *arch, unsigned implementation)
{
    (void)implementation;
    const sw_job *job = task->cl_arg;
    const sw_side side = arch->devices[0].type == sw_gpu_driver.worker ? SW_SIDE_GPU : SW_SIDE_CPU;
    return sw_job_expected_time(job, side) + job->bias[side];
}

struct starpu_perfmodel sw_perfmodel = {
    .type = STARPU_PER_ARCH, .arch_cost_function = cost, .symbol = "starweave"};
