/* The CPU's plain loops, one pair for each combiner. */
#ifndef SW_SCATTER_COMBINE_LOOPS_H
#define SW_SCATTER_COMBINE_LOOPS_H

#include "codelets/scatter_combine/scatter_combine.h"

/* Positions of a list, whose items are in `field.packed` and go to `field.items`. */
typedef struct sw_deposit {
    sw_field field;
    sw_index_list list;
    const sw_combiner *combiner;
} sw_deposit;

static inline size_t sw_start_of_share(size_t count, int rank, int size)
{
    return count * (size_t)rank / (size_t)size;
}

/* Takes positions [begin, end) in order. Returns false if it has skipped a faulty one. */
bool sw_deposit_range(const sw_deposit *deposit, size_t begin, size_t end);

/* Combines each of `count` scalars of `src`, unless it is neutral, into that of `dst`. */
void sw_merge_scalars(const sw_combiner *combiner, void *dst, const void *src, size_t count);

#endif
