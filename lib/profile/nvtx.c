#include "lib/profile/nvtx.h"

#ifdef SW_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

bool sw_nvtx_tool_is_present(void)
{
    return getenv("NVTX_INJECTION64_PATH") != NULL;
}

void sw_nvtx_push(const char *name)
{
    nvtxRangePushA(name);
}

void sw_nvtx_pop(void)
{
    nvtxRangePop();
}

#else

bool sw_nvtx_tool_is_present(void)
{
    return false;
}

void sw_nvtx_push(const char *name)
{
    (void)name;
}

void sw_nvtx_pop(void)
{
}

#endif
