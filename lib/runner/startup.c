#include "lib/runner/startup.h"

#include "lib/base/c_locale.h"
#include "lib/base/error.h"
#include "lib/calibration/model.h"
#include "lib/placement/engine.h"
#include "lib/runtime/memory_limits.h"

static void choose_workers(struct starpu_conf *conf, const sw_layout *layout, const sw_gpus *gpus)
{
    conf->precedence_over_environment_variables = 1;
    conf->sched_policy_name = NULL;
    conf->ncpus = layout->team_count;
    conf->reserve_ncpus = -1;
    sw_gpus_configure(conf, gpus->count, gpus->numbers);
    conf->catch_signals = starpu_getenv_number_default("STARPU_CATCH_SIGNALS", 0);
    conf->use_explicit_workers_bindid = 1;
    memcpy(conf->workers_bindid, layout->bindings, sizeof conf->workers_bindid);
}

static sw_status find_bus_model(struct starpu_conf *conf, hwloc_topology_t topology, sw_bus_model *model)
{
    const sw_machine machine = {
        .cores =
            (int)hwloc_get_nbobjs_by_depth(topology, hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE)),
        .numa_nodes = STARPU_MIN(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE), STARPU_MAXNUMANODES),
        .gpus = sw_gpus_visible()};
    if (!sw_calibration_ensure(&machine, conf->bus_calibrate > 0, model))
        return SW_FAIL(SW_ERROR_IO,
                       "sw_runner_create: StarPU needs a folder for its model of this machine, and "
                       "none can be written and locked; name one in STARPU_PERF_MODEL_DIR");
    conf->bus_calibrate = 0;
    return SW_OK;
}

static sw_status start(struct starpu_conf *conf, hwloc_topology_t topology, const sw_bus_model *model,
                       const sw_gpus *gpus)
{
    sw_overrides overrides = {0};
    sw_override(&overrides, "STARPU_PERF_MODEL_DIR", model->folder);
    sw_override(&overrides, "STARPU_HOSTNAME", model->name);
    sw_override(&overrides, "STARPU_MPI_HOSTNAMES", NULL);
    if (sw_gpu_driver.list_variable)
        sw_override(&overrides, sw_gpu_driver.list_variable, NULL);
    sw_override(&overrides, "STARPU_SCHED", NULL);
    sw_override_default(&overrides, "STARPU_SILENT", "1");
    // StarPU aborts at the first NUMA node that it was not built for. Without this it takes all as one.
    if (hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) > STARPU_MAXNUMANODES)
        sw_override(&overrides, "STARPU_USE_NUMA", NULL);
    sw_limits_override(&overrides, gpus->count, gpus->numbers, gpus->free_bytes);
    // StarPU would misread its model under a decimal comma, and measure the bus in this process.
    locale_t locale = sw_c_locale_enter();
    const int error = overrides.failed ? -ENOMEM : starpu_init(conf);
    sw_c_locale_leave(locale);
    sw_overrides_undo(&overrides);
    if (error)
        return SW_FAIL(error == -ENOMEM ? SW_ERROR_MEMORY : SW_ERROR_UNAVAILABLE,
                       "sw_runner_create: StarPU did not start: %s", strerror(-error));
    return SW_OK;
}

static sw_status start_on(hwloc_topology_t topology, const sw_runner_options *options, const sw_share *share,
                          sw_layout *layout, sw_gpus *gpus)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    SW_TRY(sw_scheduler_find(options->scheduler, &conf.sched_policy));
    SW_TRY(sw_limits_read(options));
    // Once this process has opened a GPU in exclusive-process mode, no other can measure it.
    sw_bus_model model;
    SW_TRY(find_bus_model(&conf, topology, &model));
    sw_gpus_choose(gpus, sw_gpus_wanted(), share);

    // STARPU_NCPU and STARPU_RESERVE_NCPU count cores, which here are not workers.
    const sw_layout_request request = {.team_size = options->team_size,
                                       .reserved_cores = options->reserved_cores ? options->reserved_cores
                                                                                 : conf.reserve_ncpus,
                                       .most_team_cores = conf.ncpus < 0    ? 0
                                                          : conf.ncpus == 0 ? 1
                                                                            : conf.ncpus,
                                       .gpus = gpus->count,
                                       .near_gpus = gpus->near,
                                       .share = share};
    SW_TRY(sw_layout_plan(layout, topology, &request));
    choose_workers(&conf, layout, gpus);
    // StarPU counts its cores from this thread's binding.
    cpu_set_t binding;
    const bool widened = layout->is_real && sched_getaffinity(0, sizeof binding, &binding) == 0 &&
                         sched_setaffinity(0, sizeof layout->allowed, &layout->allowed) == 0;
    const sw_status status = start(&conf, topology, &model, gpus);
    if (widened)
        sched_setaffinity(0, sizeof binding, &binding);
    return status;
}

sw_status sw_startup_starpu(const sw_runner_options *options, const sw_share *share, sw_layout *layout,
                            sw_gpus *gpus)
{
    hwloc_topology_t topology = NULL;
    SW_TRY(sw_topology_load(&topology));
    const sw_status status = start_on(topology, options, share, layout, gpus);
    hwloc_topology_destroy(topology);
    return status;
}
