/* The total order of minimum, maximum and sort. A scalar's rank is an unsigned integer of its size, and
 * ranks compare as the scalars should. So one kernel per size serves every type and both directions. */
#ifndef SW_COMBINE_RANKING_H
#define SW_COMBINE_RANKING_H

#include "codelets/base/step.h"

typedef struct sw_ranking {
    uint64_t flip;
    uint64_t negative_flip; /* also flipped if the sign bit is set, and never that bit itself */
    uint64_t shift;         /* then subtracted, which takes negative NaNs from the bottom to the top */
} sw_ranking;

#define SW_FLIP_IF_NEGATIVE(type, ranking, bits)                                                             \
    ((type)((bits) ^ ((type)(0 - ((type)(bits) >> (8 * sizeof(type) - 1))) & (type)(ranking).negative_flip)))

/* `type` is unsigned. */
#define SW_RANK(type, ranking, bits)                                                                         \
    ((type)((SW_FLIP_IF_NEGATIVE(type, ranking, bits) ^ (type)(ranking).flip) - (type)(ranking).shift))
#define SW_UNRANK(type, ranking, rank)                                                                       \
    SW_FLIP_IF_NEGATIVE(type, ranking, (type)((rank) + (type)(ranking).shift) ^ (type)(ranking).flip)

/* Whether scalars are their own ranks. */
SW_INLINE bool sw_ranking_is_plain(const sw_ranking *ranking)
{
    return (ranking->flip | ranking->negative_flip | ranking->shift) == 0;
}

#endif
