#include "lib/runner/startup.h"

#include "lib/calibration/calibration.h"
#include "lib/runtime/error.h"
#include "lib/runtime/quota.h"

static void choose_workers(struct starpu_conf *conf, const sw_layout *layout, const sw_gpus *gpus)
{
    conf->precedence_over_environment_variables = 1;
    conf->sched_policy_name = NULL;
    conf->ncpus = layout->team_count;
    conf->reserve_ncpus = -1;
    conf->ncuda = gpus->count;
    conf->nopencl = conf->nhip = 0;
    conf->catch_signals = starpu_getenv_number_default("STARPU_CATCH_SIGNALS", 0);
    conf->use_explicit_workers_bindid = 1;
    memcpy(conf->workers_bindid, layout->bindings, sizeof conf->workers_bindid);
    // Unless it is told which GPUs to use, StarPU also picks their drivers' cores, which may be a leader's.
    conf->use_explicit_workers_cuda_gpuid = 1;
    for (int i = 0; i < gpus->count; i++)
        conf->workers_cuda_gpuid[i] = gpus->numbers[i];
}

static sw_status start(struct starpu_conf *conf, const sw_layout *layout, const sw_gpus *gpus)
{
    const sw_machine machine = {.cores = layout->machine_cores,
                                .numa_nodes = STARPU_MIN(layout->numa_nodes, STARPU_MAXNUMANODES),
                                .gpus = gpus->visible};
    sw_bus_model model;
    if (!sw_calibration_ensure(&machine, conf->bus_calibrate > 0, &model))
        return SW_FAIL(SW_ERROR_IO,
                       "sw_runner_create: StarPU needs a folder for its model of this machine, and "
                       "none can be written; name one in STARPU_PERF_MODEL_DIR");
    conf->bus_calibrate = 0;

    sw_overrides overrides = {0};
    sw_override(&overrides, "STARPU_PERF_MODEL_DIR", model.folder);
    sw_override(&overrides, "STARPU_HOSTNAME", model.name);
    sw_override(&overrides, "STARPU_MPI_HOSTNAMES", NULL);
    sw_override(&overrides, "STARPU_WORKERS_CUDAID", NULL);
    sw_override(&overrides, "STARPU_SCHED", NULL);
    sw_override_default(&overrides, "STARPU_SILENT", "1");
    sw_quota_override(&overrides, gpus->count, gpus->numbers, gpus->free_bytes);
    const int error = overrides.failed ? -ENOMEM : starpu_init(conf);
    sw_overrides_undo(&overrides);
    if (error)
        return SW_FAIL(error == -ENOMEM ? SW_ERROR_MEMORY : SW_ERROR_UNAVAILABLE,
                       "sw_runner_create: StarPU did not start: %s", strerror(-error));
    return SW_OK;
}

sw_status sw_startup_starpu(struct starpu_conf *conf, const sw_layout *layout, const sw_gpus *gpus)
{
    choose_workers(conf, layout, gpus);
    // StarPU counts its cores from this thread's binding.
    cpu_set_t binding;
    const bool widened = layout->is_real && sched_getaffinity(0, sizeof binding, &binding) == 0 &&
                         sched_setaffinity(0, sizeof layout->allowed, &layout->allowed) == 0;
    const sw_status status = start(conf, layout, gpus);
    if (widened)
        sched_setaffinity(0, sizeof binding, &binding);
    return status;
}
