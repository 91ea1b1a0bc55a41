/* Writes the caller's bytes to a part of a range, which is the only view. Values: an sw_write_part, and then
 * its bytes. */
#ifndef SW_CODELETS_WRITE_H
#define SW_CODELETS_WRITE_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sw_write_part {
    uint64_t offset; /* in bytes, from the start of the range */
    uint64_t bytes;
} sw_write_part;

SW_INLINE const sw_write_part *sw_write_part_of(const sw_step *step)
{
    return (const sw_write_part *)sw_values(step);
}

SW_INLINE char *sw_write_destination(const sw_step *step)
{
    return sw_view_start(sw_views(step)) + sw_write_part_of(step)->offset;
}

extern struct sw_codelet sw_write_codelet;

void sw_write_cpu(const sw_step *step, sw_team *team);
void sw_write_gpu(const sw_step *step, sw_launch *launch);

#ifdef __cplusplus
}
#endif
#endif
