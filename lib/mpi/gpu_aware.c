#include "lib/mpi/gpu_aware.h"

#include "lib/private/private.h"

/* An extension that Open MPI and MPICH both have. */
extern int MPIX_Query_cuda_support(void) __attribute__((weak));

sw_status sw_gpu_aware_find(const char *function, int *gpu)
{
    const char *setting = getenv("SW_MPI_GPU_AWARE");
    const bool is_set = setting && *setting;
    if (is_set && strcmp(setting, "0") != 0 && strcmp(setting, "1") != 0)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: SW_MPI_GPU_AWARE is \"%s\", not 0 or 1", function, setting);
    *gpu = sw_private_only_gpu();
    if (*gpu >= 0 && !(is_set ? *setting == '1' : MPIX_Query_cuda_support && MPIX_Query_cuda_support()))
        *gpu = -1;
    return SW_OK;
}
