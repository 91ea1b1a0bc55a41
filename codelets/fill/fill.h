/* Sets items to the step's value, or to zeros if it has none. Every view is a destination. */
#ifndef SW_CODELETS_FILL_H
#define SW_CODELETS_FILL_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

SW_BEGIN_DECLS

extern struct sw_codelet sw_fill_codelet;

typedef struct sw_fill_span {
    char *start;
    uint64_t bytes;
} sw_fill_span;

/* A range, the items that a new length adds, or else all live items. */
SW_INLINE uint64_t sw_fill_length(const sw_step *step, const sw_view *view)
{
    return view->rule == SW_RULE_RANGE   ? step->count
           : view->rule == SW_RULE_FIXED ? sw_max(view->parameter, view->length) - view->length
                                         : view->length;
}

SW_INLINE sw_fill_span sw_fill_span_of(const sw_step *step, const sw_view *view)
{
    const uint64_t kept = view->rule == SW_RULE_FIXED ? view->length : 0;
    const sw_fill_span span = {sw_view_start(view) + kept * view->item_size,
                               sw_fill_length(step, view) * view->item_size};
    return span;
}

SW_INLINE const char *sw_fill_item(const sw_step *step)
{
    return step->size > sw_values_offset(step->view_count) ? (const char *)sw_values(step) : NULL;
}

void sw_fill_cpu(const sw_step *step, sw_team *team);
void sw_fill_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
