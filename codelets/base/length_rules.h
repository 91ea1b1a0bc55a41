/* How lengths, error marks and facts pass through a step. The same code runs on the host and on a GPU. */
#ifndef SW_BASE_LENGTH_RULES_H
#define SW_BASE_LENGTH_RULES_H

#include "codelets/base/step.h"

/* One of a job's arrays, between two of its steps. */
typedef struct sw_slot {
    void *data;
    uint64_t length;
    uint64_t capacity;
    bool marked;
    uint8_t facts;
    bool missing; /* it has no memory or could not get its items, so no step can use it */
} sw_slot;

SW_INLINE bool sw_rule_is_dynamic(uint8_t rule)
{
    return rule == SW_RULE_KEPT || rule == SW_RULE_REJECTED;
}

SW_INLINE bool sw_rule_keeps_length(uint8_t rule)
{
    return rule <= SW_RULE_RANGE;
}

/* The length that the rule asks for, whether or not it fits. */
SW_INLINE uint64_t sw_rule_length(const sw_view *view, uint64_t count, uint64_t kept)
{
    switch (view->rule) {
    case SW_RULE_SET:
        return count * view->parameter;
    case SW_RULE_BLOCKS:
        return sw_divide_up(count, view->parameter);
    case SW_RULE_FIXED:
        return view->parameter;
    case SW_RULE_APPEND:
        return view->length + count;
    case SW_RULE_KEPT:
        return kept;
    case SW_RULE_REJECTED:
        return count - kept;
    default:
        return view->length;
    }
}

/* The subscript of a view with a reach that is furthest out. */
SW_INLINE int64_t sw_view_furthest(const sw_view *view, uint64_t count)
{
    const uint64_t moving = view->reach_past_count ? count - 1 + (uint64_t)view->reach_past_count : 0;
    return view->reach < 0 ? view->reach : (int64_t)sw_max((uint64_t)view->reach, moving) - 1;
}

/* What can be checked before the step runs. */
SW_INLINE sw_halt sw_rule_check(const sw_view *view, uint64_t count)
{
    if (view->rule == SW_RULE_EQUAL && view->length != count * view->parameter)
        return SW_HALT_LENGTH;
    if (view->rule == SW_RULE_RANGE && (count > view->length || view->parameter > view->length - count))
        return SW_HALT_LENGTH;
    if (view->rank && sw_rule_length(view, count, 0) != view->length)
        return SW_HALT_LENGTH;
    if (!sw_rule_is_dynamic(view->rule) && sw_rule_length(view, count, 0) > view->capacity)
        return SW_HALT_CAPACITY;
    if (view->reach && count > 0 && (uint64_t)sw_view_furthest(view, count) >= sw_rule_length(view, count, 0))
        return SW_HALT_SUBSCRIPT;
    return SW_HALT_NONE;
}

SW_INLINE void sw_step_halt(sw_step *step, sw_halt halt, uint32_t view)
{
    if (halt != SW_HALT_NONE && step->halt == SW_HALT_NONE) {
        step->halt = halt;
        step->halt_view = view;
    }
}

/* Fills the step's views and count from the slots, and decides whether it runs. */
SW_INLINE void sw_step_begin(sw_step *step, const sw_slot *slots)
{
    sw_view *views = (sw_view *)(step + 1);
    step->halt = SW_HALT_NONE;
    for (uint32_t v = 0; v < step->view_count; v++) {
        const sw_slot *slot = &slots[views[v].slot];
        views[v].data = slot->data;
        views[v].length = slot->length;
        views[v].capacity = slot->capacity;
        views[v].facts = slot->facts;
        if (views[v].rule == SW_RULE_COUNT)
            step->count = slot->length;
        if (slot->marked && (views[v].flags & (SW_VIEW_READ | SW_VIEW_KEEPS_MARK)) == SW_VIEW_READ)
            sw_step_halt(step, SW_HALT_MARKED, v);
    }
    for (uint32_t v = 0; v < step->view_count; v++)
        sw_step_halt(step, sw_rule_check(&views[v], step->count), v);
}

SW_INLINE bool sw_step_failed(const sw_step *step, const sw_outcome *outcome)
{
    return step->halt != SW_HALT_NONE || outcome->fault[0] != 0 || outcome->failure != 0;
}

SW_INLINE uint8_t sw_outcome_facts(const sw_outcome *outcome)
{
    if (!outcome->examined)
        return 0;
    if (outcome->saw_repeat)
        return SW_FACT_REPEATS;
    return outcome->saw_descent ? SW_FACT_UNIQUE : SW_FACT_UNIQUE | SW_FACT_ASCENDING;
}

/* The first view whose kept or rejected items do not fit, or the number of views. */
SW_INLINE uint32_t sw_step_overflow(const sw_step *step, const sw_outcome *outcome)
{
    const sw_view *views = sw_views(step);
    uint32_t v = 0;
    while (v < step->view_count &&
           !(sw_rule_is_dynamic(views[v].rule) &&
             sw_rule_length(&views[v], step->count, outcome->kept) > views[v].capacity))
        v++;
    return v;
}

/* A written view's length afterwards. One that follows from the count is set even when the step fails, so
 * that lengths never depend on where or why work failed. */
SW_INLINE uint64_t sw_view_result(const sw_view *view, uint64_t count, uint64_t kept, bool failed)
{
    const uint64_t length = view->rank ? view->length : sw_rule_length(view, count, kept);
    return length <= view->capacity && !(failed && sw_rule_is_dynamic(view->rule)) ? length : view->length;
}

/* A written view's facts after a success. */
SW_INLINE uint8_t sw_view_facts(const sw_view *view)
{
    return view->flags & SW_VIEW_ASCENDS ? SW_FACT_UNIQUE | SW_FACT_ASCENDING : 0;
}

/* Writes the step's effects back to the slots. */
SW_INLINE void sw_step_end(sw_step *step, const sw_outcome *outcome, sw_slot *slots)
{
    const uint32_t overflow = sw_step_overflow(step, outcome);
    if (overflow < step->view_count)
        sw_step_halt(step, SW_HALT_CAPACITY, overflow);

    const bool failed = sw_step_failed(step, outcome);
    for (const sw_view *view = sw_views(step); view < sw_views(step) + step->view_count; view++) {
        sw_slot *slot = &slots[view->slot];
        if ((view->flags & SW_VIEW_INDEXES) && !failed)
            slot->facts |= sw_outcome_facts(outcome);
        if (!(view->flags & SW_VIEW_WRITE))
            continue;
        slot->length = sw_view_result(view, step->count, outcome->kept, failed);
        slot->marked = failed || (slot->marked && (view->flags & SW_VIEW_KEEPS_MARK));
        slot->facts = failed ? 0 : sw_view_facts(view);
    }
}

#endif
