/* Packing what a mask marks into a buffer, on a CPU. */
#ifndef SW_CODELETS_FILTER_COMPRESS_H
#define SW_CODELETS_FILTER_COMPRESS_H

#include "codelets/filter/mask.h"

/* Whole vectors are stored, so a buffer needs this many bytes beyond what is packed into it. */
enum {
    SW_COMPRESS_SLACK = 64
};

/* Packs the marked ones of `count` items of `size` bytes. */
void sw_compress_items(char *buffer, const char *items, size_t size, const uint64_t *mask, size_t count);

/* Packs `first + i` for each marked position `i`, as integers of 4 or 8 bytes. */
void sw_compress_positions(char *buffer, uint64_t first, size_t size, const uint64_t *mask, size_t count);

#endif
