/* From keys to a mask on a CPU. Position `i` is bit `i % 64` of word `i / 64`, and spare bits are zeros. */
#ifndef SW_CODELETS_FILTER_MASK_H
#define SW_CODELETS_FILTER_MASK_H

#include "codelets/filter/keys.h"

enum {
    SW_MASK_BITS = 64
};

/* Marks which of `count` keys, from number `first` on, are kept, and returns how many. */
size_t sw_mask_keys(uint64_t *mask, const sw_keys *keys, size_t first, size_t count);

void sw_mask_invert(uint64_t *mask, size_t count);

#endif
