#include "codelets/fill_indexed/fill_indexed.h"
#include "codelets/shared/indexed/indexed.h"

/* Threads that meet at a repeated index store the same bytes, so their order does not matter. */
void sw_fill_indexed_cpu(const sw_step *step, sw_team *team)
{
    sw_mover mover = sw_mover_of(step, team, SW_FILLING);
    sw_mover_run(&mover, team);
}
