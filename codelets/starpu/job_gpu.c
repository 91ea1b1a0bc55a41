/* Launching a job on a GPU worker. */
#include "codelets/starpu/job.h"

#include "codelets/base/fp_environment.h"
#include "codelets/starpu/observer.h"

static void raise_extents(const sw_job *job, const sw_step *step)
{
    for (uint32_t v = 0; v < step->view_count; v++) {
        const sw_view *view = &sw_views(step)[v];
        if (!(view->flags & SW_VIEW_WRITE))
            continue;
        const uint64_t most =
            sw_rule_is_dynamic(view->rule) ? step->count : sw_rule_length(view, step->count, 0);
        job->arrays[view->slot].contents->extent = sw_max(view->length, sw_min(most, view->capacity));
    }
}

static void launch_step(sw_job *job, const sw_worker *worker, char *scratch)
{
    sw_job_step *only = job->steps;
    const sw_step *step = only->step;
    sw_launch launch = {.stream = sw_gpu_driver.stream(),
                        .exact = true,
                        .device = worker->number,
                        .multiprocessors = worker->multiprocessors,
                        .requested = &only->requested};
    if (sw_step_is_resident(step)) {
        launch.step.resident = (const sw_step *)scratch;
        job->gpu_error = sw_gpu.copy(SW_CURRENT_GPU, scratch, step, step->size, launch.stream);
    } else {
        memcpy(launch.step.words, step, step->size);
    }
    if (!job->gpu_error)
        only->codelet->gpu(step, &launch);

    const sw_gpu_error last = sw_gpu.take_error();
    if (!job->gpu_error)
        job->gpu_error = launch.error ? launch.error : last;
    job->unrepresentative = launch.unrepresentative;
    only->used = (sw_tuning){.grid = launch.grid, .block = launch.block};
}

static void launch_alone(sw_job *job, char *scratch)
{
    sw_worker *worker = &sw_workers[job->worker];
    sw_step *step = job->steps->step;
    step->outcome = &worker->outcomes[worker->next_outcome++ % SW_OUTCOME_RING];
    *step->outcome = (sw_outcome){0};
    job->pinned_outcome = step->outcome;
    step->scratch = scratch ? scratch + job->steps->scratch_offset : NULL;
    sw_step_begin(step, job->slots);
    raise_extents(job, step);
    if (!step->halt)
        launch_step(job, worker, scratch);
}

static void launch_round(sw_job *job, char *scratch)
{
    if (!job->missing.bytes)
        job->group_methods->launch(job, scratch);
}

/* Each round is planned from the results of the one before, so only the last is left to run by itself. */
static void launch_rounds(sw_job *job, char *scratch)
{
    launch_round(job, scratch);
    for (; job->has_round(job); job->rounds++) {
        const sw_gpu_error error = sw_gpu.synchronize(SW_CURRENT_GPU, sw_gpu_driver.stream());
        job->gpu_error = job->gpu_error ? job->gpu_error : error;
        sw_job_turn_round(job);
        job->begin_round(job);
        launch_round(job, scratch);
    }
}

void sw_job_launch_gpu(void *buffers[], void *argument)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_job *job = argument;
    char *scratch = sw_job_enter(job, starpu_worker_get_id(), buffers);
    const sw_observer *observer = sw_current_observer;
    if (observer)
        observer->job_begins(job);

    if (job->group)
        launch_rounds(job, scratch);
    else if (!job->missing.bytes)
        launch_alone(job, scratch);

    if (observer)
        observer->job_issued(job);
}
