/* What pack, unpack and combining scatter share. View 0 is an index list, view 1 holds the listed items of
 * every field, and the rest are the fields. A field's `parameter` is how many bytes of view 1 come before its
 * items, per position. */
#ifndef SW_CODELETS_FIELDS_H
#define SW_CODELETS_FIELDS_H

#include "codelets/shared/indexed/indexed.h"

enum {
    SW_FIRST_FIELD = 2
};

typedef struct sw_field {
    char *items;
    char *packed; /* at any alignment */
    uint64_t limit;
    uint32_t item_size;
    uint32_t view;
} sw_field;

SW_INLINE uint32_t sw_field_count(const sw_step *step)
{
    return step->view_count - SW_FIRST_FIELD;
}

SW_INLINE sw_field sw_field_of(const sw_step *step, uint32_t number)
{
    const sw_view *views = sw_views(step);
    const sw_view *view = &views[SW_FIRST_FIELD + number];
    const sw_field field = {(char *)view->data,
                            (char *)((uintptr_t)views[1].data + step->count * view->parameter),
                            sw_index_limit(views, view->length), view->item_size, SW_FIRST_FIELD + number};
    return field;
}

SW_INLINE uint64_t sw_index_at(const sw_index_list *list, uint64_t position)
{
    return sw_index_load(list->entries, list->wide, list->base, position);
}

SW_INLINE bool sw_list_is_unique(const sw_step *step)
{
    return sw_views(step)->facts & SW_FACT_UNIQUE;
}

#ifndef SW_DEVICE_COMPILER
/* The step of a plain gather or scatter, for one operation to run another's CPU kernel. */
typedef struct sw_inner_step {
    sw_step step;
    sw_view views[SW_FIRST_FIELD + 1];
} sw_inner_step;

sw_inner_step sw_inner_step_of(const sw_step *step, uint32_t field);

/* Runs a gather's or scatter's kernel on each field. What it learns of the list serves the later ones. */
void sw_move_fields(const sw_step *step, sw_team *team, void (*kernel)(const sw_step *, sw_team *));

/* The same in plain loops, for a list that is too short to repay those kernels' set-up. False, with nothing
 * moved, unless it is, and is valid, and all items have 4 or 8 bytes. */
bool sw_move_short_fields(const sw_step *step, const sw_team *team, sw_direction direction);

/* The `work` of one pass through the list. */
double sw_fields_work(const sw_step *step, sw_side side);
#endif

#endif
