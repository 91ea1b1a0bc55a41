/* A team's floating-point sums onto a few scalars, in the order of the list. See summary.h. */
#ifndef SW_SCATTER_COMBINE_SPECULATION_H
#define SW_SCATTER_COMBINE_SPECULATION_H

#include "codelets/scatter_combine/loops.h"

/* Whether it pays, and `room` bytes of scratch memory are enough. */
bool sw_speculation_suits(const sw_deposit *deposit, size_t count, size_t room, int threads);

/* Returns false if it has skipped a faulty position. */
bool sw_deposit_speculatively(const sw_deposit *deposit, size_t count, void *scratch, size_t room,
                              sw_team *team);

#endif
