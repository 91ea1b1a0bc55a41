/* Running some of a loop's iterations on one core. The innermost loops are the user's compiler's. */
#ifndef SW_CODELETS_LOOP_ITERATIONS_H
#define SW_CODELETS_LOOP_ITERATIONS_H

#include "codelets/base/cache_line.h"
#include "codelets/loop/loop.h"
#include "codelets/shared/combine/exact.h"
#include "codelets/shared/combine/tree.h"
#include "codelets/shared/kernel/host.h"
#include "codelets/shared/kernel/state.h"

/* Runs the positions from `begin` up to `end` of a loop with no reductions, or up to one that fails. */
bool sw_loop_run(const sw_host_call *call, size_t begin, size_t end);

/* A loop with reductions is cut into pieces of 2^k positions, which are subtrees of sw_reduce's tree. */
typedef struct sw_pieces {
    size_t size;
    size_t count;
    sw_exact_sum exact_sums[SW_MOST_EXACT_SUMS]; /* which all pieces add to */
    /* For one reduction after the other, the result of each piece. */
    _Alignas(64) char results[64 << 10];
} sw_pieces;

/* Makes the pieces as large as they can be, up to `wanted` positions, or as small as their results allow. */
void sw_pieces_cut(sw_pieces *pieces, const sw_kernel_state *state, size_t positions, size_t wanted);

enum {
    /* The contributions of so many iterations wait in the first cache to be reduced together. */
    SW_TILE_BYTES = 8192
};

typedef struct sw_reducer_part {
    sw_strip of_contributions;
    sw_strip of_results;
    sw_binding *binding;
    char *roots; /* of a piece's subtrees so far */
    char *results;
    /* In place of those two: for each component, the sum of this piece and of all. NULL if it is not exact.
     */
    sw_exact_sum *exact_sums;
    sw_exact_sum *exact_totals;
} sw_reducer_part;

/* One thread's work on a loop with reductions, with a part for each. */
typedef struct sw_reducer {
    sw_host_call call;
    size_t piece;
    size_t tile;
    size_t count;
    sw_reducer_part parts[SW_MAX_PARAMETERS];
    sw_exact_sum exact_sums[SW_MOST_EXACT_SUMS];
    _Alignas(SW_LINE) char contributions[SW_TILE_BYTES + SW_MOST_REDUCTION_BYTES +
                                         2 * SW_LINE * SW_MAX_PARAMETERS];
    _Alignas(SW_LINE) char roots[SW_POSITION_BITS * SW_MOST_REDUCTION_BYTES];
} sw_reducer;

void sw_reducer_start(sw_reducer *own, sw_pieces *pieces, const sw_host_call *call, size_t longest_tile);

/* Runs some positions, or returns false at one that fails. Calls must take each piece from its start to its
 * end, and may part only at multiples of a power of two that is no less than `longest_tile`. */
bool sw_reducer_run(sw_reducer *own, size_t begin, size_t end);

/* Once all have run, writes the reductions' arrays. */
void sw_pieces_join(sw_pieces *pieces, const sw_step *step);

#endif
