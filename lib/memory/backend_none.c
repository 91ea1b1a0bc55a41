#include "lib/memory/backend.h"

const sw_backend sw_gpu_backend;

int sw_backend_count(const char **reason)
{
    *reason = "this build of Starweave has no CUDA";
    return 0;
}

int sw_backend_recount(void)
{
    return 0;
}

void sw_backend_describe_pointer(const void *pointer, sw_pointer_info *info)
{
    (void)pointer;
    (void)info;
}
