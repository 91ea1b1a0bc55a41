#include "codelets/batch/group.h"

#include "codelets/batch/capture.h"
#include "codelets/starpu/waves.h"

#include <math.h>

/* First estimates, in microseconds. */
static const double launch_time = 10;
static const double time_per_parallel_step = 1;
static const double capture_time = 80;
static const double capture_time_per_step = 12;

sw_group *sw_group_create(sw_job *job, const size_t *scratch, size_t *total)
{
    sw_group *group = calloc(1, sizeof *group);
    if (!group)
        return NULL;
    group->members = calloc(job->step_count, sizeof *group->members);
    group->step_count = group->members ? job->step_count : 0;
    group->waves = job->waves = sw_waves_create(job->step_count);
    if (!group->members || !group->waves || !sw_group_analyse(group, job)) {
        sw_group_destroy(group);
        return NULL;
    }
    job->group_methods = SW_IF_GPU(&sw_instance_methods);
    // A GPU runs independent steps together. Without one they share their memory, and stay out of waves.
    const bool on_gpu = job->placement.allowed[SW_SIDE_GPU];
    *total = on_gpu ? sw_align_up(group->table_bytes, SW_SCRATCH_ALIGNMENT) : 0;
    for (uint32_t i = 0; i < job->step_count; i++) {
        job->steps[i].scratch_offset = on_gpu ? *total : 0;
        *total = sw_max(*total, job->steps[i].scratch_offset + sw_align_up(scratch[i], SW_SCRATCH_ALIGNMENT));
        const bool may_join = (on_gpu || scratch[i] == 0) && job->steps[i].requested.threads <= 1 &&
                              !job->steps[i].codelet->stands_alone;
        sw_waves_describe(group->waves, i, group->members[i].depth, may_join);
    }
    return group;
}

/* A step's first bytes move within its latency. */
double sw_group_streaming_time(double bytes)
{
    return fmax(0, sw_gpu_streaming_time(bytes) - time_per_parallel_step);
}

double sw_group_latency(const sw_group *group)
{
    return launch_time + fmax(group->latency, time_per_parallel_step * group->step_count);
}

double sw_group_setup_time(const sw_group *group)
{
    return group->was_captured ? 0 : capture_time + capture_time_per_step * group->step_count;
}

void sw_group_destroy(sw_group *group)
{
    if (!group)
        return;
    for (size_t worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        (void)SW_IF_GPU(sw_instance_destroy(group->instances[worker]));
    for (uint32_t i = 0; i < group->step_count; i++)
        free(group->members[i].sources);
    free(group->waves);
    free(group->members);
    free(group);
}
