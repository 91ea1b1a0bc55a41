/* The mock's kernels. As each task is submitted, its launches are replaced by calls of its CPU kernels. */
#include "tests/mock_gpu/mock.h"

#include "codelets/batch/analysis.h"
#include "codelets/starpu/job.h"

#include <dlfcn.h>

/* Microseconds. */
static const double launch_latency = 8;

enum {
    SCRATCH_ALIGNMENT = 256
};

/* The task's own scratch memory was sized for the CUDA kernel. */
static void run(const sw_codelet *codelet, sw_step *step)
{
    static const sw_cores one = {.count = 1};
    void *scratch = NULL;
    if (codelet->scratch &&
        posix_memalign(&scratch, SCRATCH_ALIGNMENT, codelet->scratch(step, SW_SIDE_CPU)) != 0)
        abort();
    step->scratch = scratch;
    codelet->cpu(step, &(sw_team){.size = 1, .threads_used = 1, .cores = &one});
    free(scratch);
}

static void launch_step(const sw_step *step, sw_launch *launch)
{
    (void)step;
    const sw_job *job = starpu_task_get_current()->cl_arg;
    mock_occupy(launch->stream, mock_now(), launch_latency);
    run(job->steps->codelet, job->steps->step);
}

static void launch_group(sw_job *job, char *scratch)
{
    (void)scratch;
    mock_occupy(starpu_cuda_get_local_stream(), mock_now(), launch_latency + job->group->latency);
    job->group->was_captured = true;
    for (uint32_t s = 0; s < job->slot_count; s++)
        if (job->arrays[s].access & SW_VIEW_WRITE)
            job->arrays[s].contents->extent = job->slots[s].capacity;
    for (sw_job_step *next = job->steps; next < job->steps + job->step_count; next++) {
        next->outcome = (sw_outcome){0};
        next->step->outcome = &next->outcome;
        sw_step_begin(next->step, job->slots);
        if (!next->step->halt)
            run(next->codelet, next->step);
        sw_step_end(next->step, &next->outcome, job->slots);
    }
}

static void leave_outcomes(sw_job *job)
{
    (void)job;
}

__attribute__((visibility("default"))) int starpu_task_submit(struct starpu_task *task)
{
    static const sw_group_methods methods = {.launch = launch_group, .collect = leave_outcomes};
    const struct starpu_perfmodel *model = task->cl ? task->cl->model : NULL;
    if (model && model->symbol && strcmp(model->symbol, "starweave") == 0) {
        sw_job *job = task->cl_arg;
        sw_codelet *codelet = job->steps->codelet;
        if (job->group)
            job->group_methods = &methods;
        else if (codelet->gpu && codelet->gpu != launch_step && strcmp(codelet->name, "function") != 0)
            codelet->gpu = launch_step; // a user's own CUDA function is called as it is
    }
    static int (*_Atomic submit)(struct starpu_task *);
    if (!submit)
        submit = dlsym(RTLD_NEXT, "starpu_task_submit");
    return submit(task);
}

/* The library is named as CUDA's driver is, so users' kernels are compiled for it and loaded into it. */
CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned int numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned int numLibraryOptions)
{
    (void)jitOptions, (void)jitOptionsValues, (void)numJitOptions;
    (void)libraryOptions, (void)libraryOptionValues, (void)numLibraryOptions;
    *library = (CUlibrary)code;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    (void)name;
    *pKernel = (CUkernel)library;
    return CUDA_SUCCESS;
}

static CUresult refuse(void)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* The runtime looks these up, and calls them only to launch. Each has a name of its own in C, since it does
 * not have the type that cuda.h gives it. */
#define REFUSED(function)                                                                                    \
    CUresult mock_##function(void) __asm__(#function) __attribute__((alias("refuse"), visibility("defaul"    \
                                                                                                 "t")))
REFUSED(cuGetErrorString);
REFUSED(cuKernelGetFunction);
REFUSED(cuLaunchKernelEx);
REFUSED(cuLibraryUnload);
REFUSED(cuOccupancyMaxPotentialBlockSize);
