#include "codelets/base/codelet.h"
#include "codelets/read/read.h"

#include <string.h>

static void run_cpu(const sw_step *step, sw_team *team)
{
    (void)team;
    memcpy(step->outcome->items, sw_view_start(sw_views(step)), step->count * sw_views(step)->item_size);
}

SW_CODELET(read, .cpu = run_cpu, .gpu = SW_IF_GPU(sw_read_gpu));
