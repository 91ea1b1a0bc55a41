/* Combines items into the listed ones of one or several fields, in the order of the list unless a field's
 * combiner allows any. fields.h describes the views. Values: an sw_combiner for each field. */
#ifndef SW_CODELETS_SCATTER_COMBINE_H
#define SW_CODELETS_SCATTER_COMBINE_H

#include "codelets/shared/combine/combiner.h"
#include "codelets/shared/fields/fields.h"

#ifdef __cplusplus
extern "C" {
#endif

SW_INLINE const sw_combiner *sw_field_combiner(const sw_step *step, uint32_t field)
{
    return (const sw_combiner *)sw_values(step) + field;
}

/* Whether a GPU may use atomics, which it has for 4 and 8 bytes. */
SW_INLINE bool sw_combines_atomically(const sw_step *step)
{
    for (uint32_t field = 0; field < sw_field_count(step); field++)
        if (!sw_field_combiner(step, field)->any_order ||
            sw_field_combiner(step, field)->size < sizeof(uint32_t))
            return false;
    return true;
}

extern struct sw_codelet sw_scatter_combine_codelet;

size_t sw_scatter_combine_cpu_scratch(const sw_step *step);
size_t sw_scatter_combine_gpu_scratch(const sw_step *step);
void sw_scatter_combine_cpu(const sw_step *step, sw_team *team);
void sw_scatter_combine_gpu(const sw_step *step, sw_launch *launch);

#ifdef __cplusplus
}
#endif
#endif
