#include "codelets/base/codelet.h"
#include "codelets/write/write.h"

/* The bytes reach a GPU from pageable memory, which takes about as long as copying this many there. */
static const double bus_penalty = 300;

static double work(const sw_step *step, sw_side side)
{
    return (double)sw_write_part_of(step)->bytes * (side == SW_SIDE_GPU ? bus_penalty : 2);
}

SW_CODELET(write, .cpu = sw_write_cpu, .gpu = SW_IF_GPU(sw_write_gpu), .work = work);
