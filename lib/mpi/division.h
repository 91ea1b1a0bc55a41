/* Sharing out cores, or GPUs, among the ranks of a node. Every rank works out the same division. */
#ifndef SW_MPI_DIVISION_H
#define SW_MPI_DIVISION_H

#include <stdbool.h>
#include <stdint.h>

/* Rank r may use `counts[r]` distinct things, whose names follow those of rank r - 1 in `names`. */
typedef struct sw_claims {
    const uint64_t *names;
    const int *counts;
    int rank_count;
} sw_claims;

typedef struct sw_portion {
    int *positions; /* in the rank's own list, ascending; it has room for all of them */
    int count;
    int sharers; /* the most ranks that get any one of these, this one included */
} sw_portion;

/* Gives a rank an even part of what it may use, and at least one thing if it may use any. Things are shared
 * only where too few are left. False without memory. */
bool sw_portion_of(const sw_claims *claims, int rank, sw_portion *portion);

#endif
