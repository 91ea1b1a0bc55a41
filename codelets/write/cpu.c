#include "codelets/write/write.h"

#include <string.h>

static void write_chunk(void *context, size_t begin, size_t end)
{
    const sw_step *step = context;
    memcpy(sw_write_destination(step) + begin, (const char *)(sw_write_part_of(step) + 1) + begin,
           end - begin);
}

void sw_write_cpu(const sw_step *step, sw_team *team)
{
    const size_t bytes = sw_write_part_of(step)->bytes;
    sw_team_spread(team, bytes, sw_team_bulk_grain(team, bytes, 2), write_chunk, (void *)step);
}
