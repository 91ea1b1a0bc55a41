/* Running some of a loop's iterations on one core. The innermost loops are the user's compiler's. */
#ifndef SW_CODELETS_LOOP_ITERATIONS_H
#define SW_CODELETS_LOOP_ITERATIONS_H

#include "codelets/loop/loop.h"
#include "codelets/shared/kernel/host.h"
#include "codelets/shared/kernel/state.h"

/* Runs the positions from `begin` up to `end` of a loop with no reductions, or up to one that fails. */
bool sw_loop_run(const sw_host_call *call, size_t begin, size_t end);

/* A loop with reductions is cut into pieces of 2^k positions, which are subtrees of sw_reduce's tree. */
typedef struct sw_pieces {
    size_t size;
    size_t count;
    /* For one reduction after the other, the result of each piece. */
    _Alignas(64) char results[64 << 10];
} sw_pieces;

/* Makes the pieces as large as they can be, up to `wanted` positions, or as small as their results allow. */
void sw_pieces_cut(sw_pieces *pieces, const sw_kernel_state *state, size_t positions, size_t wanted);

/* Runs the pieces from `begin` up to `end`. */
void sw_pieces_run(sw_pieces *pieces, const sw_host_call *call, size_t begin, size_t end);

/* Once all have run, writes the reductions' arrays. */
void sw_pieces_join(const sw_pieces *pieces, const sw_step *step);

#endif
