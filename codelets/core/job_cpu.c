/* Running a job on a CPU worker. */
#include "codelets/core/job.h"

#include "codelets/core/observer.h"

static int fewest(int limit, int wish)
{
    return wish > 0 && wish < limit ? wish : limit;
}

/* A team's thread that shares a core with the submitting one holds up its whole team for a time slice, and
 * then spins for another while that thread wants to wake. A brief job loses far more by that than by a core.
 */
static int usual_threads(const sw_job *job, const sw_cores *cores)
{
    static const double brief_microseconds = 2000;
    if (!cores->lends_last)
        return cores->count;
    const double time = sw_model_predict(job->model, SW_SIDE_CPU, cores->count, job->work[SW_SIDE_CPU]);
    return time < brief_microseconds ? cores->count - 1 : cores->count;
}

static void run_steps(sw_job *job, char *scratch)
{
    const sw_cores *cores = &sw_workers[job->worker].cores;
    const int most = fewest(cores->count, job->placement.threads);
    const int usual = fewest(most, usual_threads(job, cores));
    for (sw_job_step *next = job->steps; next < job->steps + job->step_count; next++) {
        sw_step *step = next->step;
        next->outcome = (sw_outcome){0};
        step->outcome = &next->outcome;
        step->scratch = scratch ? scratch + next->scratch_offset : NULL;
        sw_step_begin(step, job->slots);
        if (!step->halt) {
            sw_team team = {.size = next->wish.threads > 0 ? fewest(most, next->wish.threads) : usual,
                            .user_grain = next->wish.grain,
                            .threads_used = 1,
                            .cores = cores};
            next->codelet->cpu(step, &team);
            next->used = (sw_tuning){.threads = team.threads_used, .grain = team.grain_used};
        }
        sw_step_end(step, &next->outcome, job->slots);
        job->failed |= sw_step_failed(step, &next->outcome);
    }
}

void sw_job_run_cpu(void *buffers[], void *argument)
{
    // StarPU forgets the current task when a user's function submits another.
    struct starpu_task *task = starpu_task_get_current();
    sw_job *job = argument;
    char *scratch = sw_job_enter(job, buffers);
    const sw_observer *observer = sw_current_observer;
    if (observer)
        observer->job_begins(job);

    run_steps(job, scratch);
    for (; job->has_round && job->has_round(job); job->rounds++) {
        job->begin_round(job);
        run_steps(job, scratch);
    }

    job->end = starpu_timing_now();
    if (observer)
        observer->job_issued(job);

    // A CPU's results are known already, and StarPU would take two locks to call the epilogue.

    task->epilogue_callback_func(task->epilogue_callback_arg);
    task->epilogue_callback_func = NULL;
}
