/* From a selector to a mask on a CPU. Position `i` is bit `i % 64` of word `i / 64`; spare bits are zeros. */
#ifndef SW_CODELETS_FILTER_MASK_H
#define SW_CODELETS_FILTER_MASK_H

#include "codelets/filter/keys.h"
#include "codelets/shared/kernel/host.h"

enum {
    SW_MASK_BITS = 64
};

typedef struct sw_mask_source sw_mask_source;

/* Marks which of `count` positions, from `first` on, are kept, and returns how many. */
typedef size_t sw_mark_function(const sw_mask_source *marker, uint64_t *mask, size_t first, size_t count);

struct sw_mask_source {
    sw_mark_function *mark;
    sw_keys keys;
    sw_host_call predicate;
};

void sw_mask_source_by_keys(sw_mask_source *marker, sw_keys keys);
void sw_mask_source_by_predicate(sw_mask_source *marker, const sw_step *step);

void sw_mask_invert(uint64_t *mask, size_t count);

#endif
