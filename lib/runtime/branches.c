#include "lib/runtime/branches.h"

#include "lib/placement/engine.h"

/* Microseconds: a few times what a task costs, for a worker of the same kind and for the other side. */
static const double least_for_peer = 20;
static const double least_for_other_side = 200;
/* A side that is slower still would add little. */
static const double most_slowdown = 4;

bool sw_steps_are_branch(const sw_steps *steps, bool suspects_guesses)
{
    const sw_placement *placement = &steps->placement;
    const double *time = steps->estimate.time;
    const double least = sw_least_time(&steps->estimate, placement);
    const sw_side side =
        placement->allowed[SW_SIDE_CPU] && least == time[SW_SIDE_CPU] ? SW_SIDE_CPU : SW_SIDE_GPU;
    if (placement->number[side] < 0 &&
        (side == SW_SIDE_CPU ? sw_the_engine.team_count : sw_the_engine.gpu_count) > 1)
        return least >= least_for_peer || (suspects_guesses && steps->estimate.is_guess);
    return sw_placement_has_choice(placement) && least >= least_for_other_side &&
           time[SW_SIDE_CPU] + time[SW_SIDE_GPU] <= (1 + most_slowdown) * least;
}

size_t sw_batch_most_bytes(void)
{
    size_t smallest = SIZE_MAX;
    for (unsigned id = 0; id < sw_worker_count; id++)
        smallest = sw_min(smallest, sw_workers[id].memory);
    return smallest / 4;
}
