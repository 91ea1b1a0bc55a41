#include "codelets/scatter/scatter.h"
#include "codelets/unpack/unpack.h"

size_t sw_unpack_cpu_scratch(const sw_step *step)
{
    size_t most = 0;
    for (uint32_t field = 0; field < sw_field_count(step); field++) {
        const sw_inner_step inner = sw_inner_step_of(step, field);
        most = sw_max(most, sw_scatter_cpu_scratch(&inner.step));
    }
    return most;
}

void sw_unpack_cpu(const sw_step *step, sw_team *team)
{
    if (!sw_move_short_fields(step, team, SW_SCATTERING))
        sw_move_fields(step, team, sw_scatter_cpu);
}
