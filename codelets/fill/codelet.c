#include "codelets/base/codelet.h"
#include "codelets/fill/fill.h"

static double work(const sw_step *step, sw_side side)
{
    (void)side;
    double bytes = 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        bytes += (double)sw_fill_length(step, &sw_views(step)[v]) * sw_views(step)[v].item_size;
    return bytes;
}

SW_CODELET(fill, .cpu = sw_fill_cpu, .gpu = SW_IF_GPU(sw_fill_gpu), .work = work);
