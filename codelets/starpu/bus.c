/* StarPU's calibration gives the speed of pinned memory, for each pair of nodes. Pageable memory is taken to
 * be slower by a factor, which real transfers correct as runs correct a kernel's cost. */
#include "codelets/starpu/bus.h"

#include "codelets/base/cost.h"

#include <math.h>
#include <starpu.h>

enum {
    /* The call for a smaller copy may return while most of it is still in CUDA's own buffer. */
    SMALLEST_MEASURED = 4 << 20
};

/* Bytes per microsecond: one thread's copy through CUDA's buffer, until that has been measured. */
static const double first_pageable_rate = 7e3;

/* By the side that is copied to. */
static sw_model pageable = {.work_is_time = true};

static sw_side side_of(unsigned node)
{
    const enum starpu_node_kind kind = starpu_node_get_kind(node);
    return kind == STARPU_CPU_RAM || kind == STARPU_DISK_RAM ? SW_SIDE_CPU : SW_SIDE_GPU;
}

static double pinned_time(unsigned from, unsigned to, size_t bytes)
{
    const double rate = starpu_transfer_bandwidth(from, to);
    return rate > 0 ? (double)bytes / rate : 0;
}

static double first_pageable_time(unsigned from, unsigned to, size_t bytes)
{
    return fmax(pinned_time(from, to, bytes), (double)bytes / first_pageable_rate);
}

double sw_bus_time(unsigned from, unsigned to, size_t bytes, bool page_locked)
{
    double time = pinned_time(from, to, bytes);
    if (!page_locked)
        time = fmax(time, sw_model_predict(&pageable, side_of(to), 1, first_pageable_time(from, to, bytes)));
    return fmax(sw_bus_least_time, starpu_transfer_latency(from, to)) + time;
}

void sw_bus_learn_pageable(unsigned from, unsigned to, size_t bytes, double microseconds)
{
    if (bytes >= SMALLEST_MEASURED)
        sw_model_learn(&pageable, side_of(to), 1, first_pageable_time(from, to, bytes), microseconds);
}
