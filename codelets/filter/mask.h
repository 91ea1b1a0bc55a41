/* From a selector to a mask on a CPU. Position `i` is bit `i % 64` of word `i / 64`; spare bits are zeros. */
#ifndef SW_CODELETS_FILTER_MASK_H
#define SW_CODELETS_FILTER_MASK_H

#include "codelets/filter/keys.h"

enum {
    SW_MASK_BITS = 64
};

typedef struct sw_marker sw_marker;

/* Marks which of `count` positions, from `first` on, are kept, and returns how many. */
typedef size_t sw_mark_function(const sw_marker *marker, uint64_t *mask, size_t first, size_t count);

struct sw_marker {
    sw_mark_function *mark;
    sw_keys keys;
    sw_predicate_function *predicate;
    sw_binding bindings[SW_MAX_PARAMETERS];
};

void sw_marker_by_keys(sw_marker *marker, sw_keys keys);
void sw_marker_by_predicate(sw_marker *marker, const sw_step *step);

void sw_mask_invert(uint64_t *mask, size_t count);

#endif
