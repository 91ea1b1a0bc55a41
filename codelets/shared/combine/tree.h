/* The pairwise tree on the CPU. Any aligned run of 2^k rows is a subtree, so however the work is cut along
 * those, the result is the same. */
#ifndef SW_COMBINE_TREE_H
#define SW_COMBINE_TREE_H

#include "codelets/shared/combine/rows.h"

enum {
    SW_STRIP_BYTES = 512,     /* the most in a row of results */
    SW_LEAF_BYTES = 8192,     /* folded in one go, within the first cache */
    SW_LEAVES_PER_PIECE = 16, /* a thread's share at a time, within the second */
    SW_LEAF_LEVELS = 14
};

/* One strip of the components of some items. */
typedef struct sw_strip {
    sw_combiner combiner;
    sw_combiner merger; /* of its results */
    const sw_row_kernels *kernels;
    const sw_row_kernels *merging;
    size_t width;
    size_t first_column;
    size_t columns;
    size_t bytes; /* in a row of results */
    size_t leaf;  /* rows; a power of two, and the same for all strips */
} sw_strip;

typedef struct sw_strip_row {
    _Alignas(64) char bytes[SW_STRIP_BYTES];
} sw_strip_row;

size_t sw_strip_count(const sw_combiner *combiner, size_t width);
sw_strip sw_strip_of(const sw_combiner *combiner, size_t width, size_t number);

/* The strip's part of `count` of these items, from `first` on. */
sw_rows sw_strip_rows(const sw_strip *strip, const void *items, size_t first, size_t count);

/* Every level of a leaf's tree, from its rows up to one result. */
typedef struct sw_leaf {
    sw_rows levels[SW_LEAF_LEVELS];
    int top;
    _Alignas(64) char results[SW_LEAF_BYTES];
} sw_leaf;

/* There must be between 1 and `strip->leaf` rows. */
void sw_leaf_fold(sw_leaf *leaf, const sw_strip *strip, sw_rows rows);

/* The roots of the largest subtrees that a run of equal subtrees makes up, from left to right: one for each
 * bit of `added`. Set that and `depth` to 0 to begin. */
typedef struct sw_forest {
    uint64_t added;
    size_t depth;
    sw_strip_row roots[SW_POSITION_BITS];
} sw_forest;

void sw_forest_add(sw_forest *forest, const sw_strip *strip, const void *root);

/* Combines the roots into `carry` from left to right, as a scan does. */
void sw_forest_advance(const sw_forest *forest, const sw_strip *strip, sw_strip_row *carry);

/* Reduces `count` of these items, from `first` on. */
void sw_strip_reduce(const sw_strip *strip, void *result, const void *items, size_t first, size_t count);

#endif
