/* A team's floating-point sums onto a few scalars, in the order of the list. See summary.h. */
#ifndef SW_SCATTER_COMBINE_SPECULATION_H
#define SW_SCATTER_COMBINE_SPECULATION_H

#include "codelets/scatter_combine/loops.h"

typedef enum sw_speculated {
    SW_SPECULATION_DECLINED, /* it would not pay, and has written nothing */
    SW_SPECULATION_DONE,
    SW_SPECULATION_FAULTY /* done, but for a faulty position */
} sw_speculated;

/* `room` is the bytes of scratch memory. With `has_rival`, the team could also share the work in another way.
 */
sw_speculated sw_deposit_speculatively(const sw_deposit *deposit, size_t count, void *scratch, size_t room,
                                       bool has_rival, sw_team *team);

#endif
