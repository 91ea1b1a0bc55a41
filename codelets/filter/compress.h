/* Packing what a mask marks into a buffer, on a CPU. */
#ifndef SW_CODELETS_FILTER_COMPRESS_H
#define SW_CODELETS_FILTER_COMPRESS_H

#include "codelets/filter/mask.h"

/* Whole vectors are stored, so a buffer needs this many bytes beyond what is packed into it. */
enum {
    SW_COMPRESS_SLACK = 64
};

typedef struct sw_packer sw_packer;

/* Packs the marked ones of `count` positions, from `first` on, and returns the end of what it has packed. */
typedef char *sw_pack_function(const sw_packer *packer, char *to, const uint64_t *mask, size_t first,
                               size_t count);

struct sw_packer {
    sw_pack_function *pack;
    const char *items;
    size_t stride;
    size_t size; /* less than the stride for a slice of single items */
    uint64_t base;
};

sw_packer sw_packer_of_items(const char *items, size_t stride, size_t size);

/* It packs the positions themselves, plus `base`, as integers of 4 or 8 bytes. */
sw_packer sw_packer_of_positions(uint64_t base, size_t size);

#endif
