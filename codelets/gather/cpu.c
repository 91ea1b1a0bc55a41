#include "codelets/gather/gather.h"
#include "codelets/shared/indexed/indexed.h"

void sw_gather_cpu(const sw_step *step, sw_team *team)
{
    sw_mover mover = sw_mover_of(step, team, SW_GATHERING);
    sw_mover_run(&mover, team);
}
