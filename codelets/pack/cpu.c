#include "codelets/gather/gather.h"
#include "codelets/pack/pack.h"

void sw_pack_cpu(const sw_step *step, sw_team *team)
{
    if (!sw_move_short_fields(step, team, SW_GATHERING))
        sw_move_fields(step, team, sw_gather_cpu);
}
