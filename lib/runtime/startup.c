#include "lib/runtime/startup.h"

#include "lib/runtime/error.h"

#ifdef SW_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

int sw_startup_count_gpus(const struct starpu_conf *conf)
{
    int count = 0;
#ifdef SW_WITH_CUDA
    if (conf->ncuda == 0 || cudaGetDeviceCount(&count) != cudaSuccess)
        return 0;
    if (count > STARPU_MAXCUDADEVS)
        count = STARPU_MAXCUDADEVS;
#endif
    return conf->ncuda > 0 && conf->ncuda < count ? conf->ncuda : count;
}

sw_status sw_startup_starpu(struct starpu_conf *conf, const sw_layout *layout)
{
    // StarPU counts its cores from this thread's binding, and reads STARPU_SILENT once, as it starts.
    cpu_set_t binding;
    const bool widened = layout->is_real && sched_getaffinity(0, sizeof binding, &binding) == 0 &&
                         sched_setaffinity(0, sizeof layout->allowed, &layout->allowed) == 0;
    const bool silenced = !getenv("STARPU_SILENT") && setenv("STARPU_SILENT", "1", 0) == 0;
    const int error = starpu_init(conf);
    if (silenced)
        unsetenv("STARPU_SILENT");
    if (widened)
        sched_setaffinity(0, sizeof binding, &binding);
    if (error)
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "sw_runner_create: StarPU did not start: %s", strerror(-error));
    return SW_OK;
}
