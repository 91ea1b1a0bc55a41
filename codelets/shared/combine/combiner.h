/* How two scalars become one: what reduce, scan and combining scatter share. */
#ifndef SW_COMBINE_COMBINER_H
#define SW_COMBINE_COMBINER_H

#include "codelets/shared/combine/ranking.h"

typedef enum sw_combiner_kind {
    SW_ADD_INTEGERS,
    SW_ADD_REALS,
    SW_KEEP_LEAST, /* by rank, so also a maximum */
    SW_TALLY,      /* counts into 64 bits */
    SW_COMBINER_KINDS
} sw_combiner_kind;

/* Whether a combiner that keeps the least also tells where it is, in an sw_place. */
typedef enum sw_locating {
    SW_NO_PLACES,
    SW_PLACES_OF_SCALARS,
    SW_PLACES_OF_PLACES /* it reads such results */
} sw_locating;

/* An sw_location. */
typedef struct sw_place {
    uint64_t bits;
    int64_t position;
} sw_place;

/* Scalars are held here as their bits. */
typedef struct sw_combiner {
    sw_ranking ranking;
    uint64_t significant;   /* a tally counts the scalars that have any of these bits */
    uint64_t neutral;       /* the result that changes no other */
    uint64_t nothing;       /* the result of no items */
    int64_t first_position; /* what a place gives for item 0 */
    uint8_t kind;           /* an sw_combiner_kind */
    uint8_t size;           /* bytes in a scalar that is read */
    uint8_t locates;        /* an sw_locating */
    bool any_order;
    bool exact; /* a sum of reals that is left to exact.h */
    uint8_t padding[3];
} sw_combiner;

SW_INLINE uint32_t sw_result_size(const sw_combiner *combiner)
{
    return combiner->locates            ? sizeof(sw_place)
           : combiner->kind == SW_TALLY ? sizeof(uint64_t)
                                        : combiner->size;
}

/* What combines this one's results. */
SW_INLINE sw_combiner sw_combiner_of_results(const sw_combiner *combiner)
{
    sw_combiner next = *combiner;
    if (combiner->locates)
        next.locates = SW_PLACES_OF_PLACES;
    else
        next.size = (uint8_t)sw_result_size(combiner);
    next.kind = combiner->kind == SW_TALLY ? (uint8_t)SW_ADD_INTEGERS : combiner->kind;
    return next;
}

/* Processors disagree on the sign and payload of a computed NaN, so all become one. */
#define SW_SETTLE_NAN(type, value) ((value) == (value) ? (value) : (type)__builtin_nanf(""))

#ifndef SW_DEVICE_COMPILER
/* X(name, kind, scalar type, size class) for every combiner but the tallies. */
#define SW_EACH_COMBINER(X)                                                                                  \
    X(add_8, SW_ADD_INTEGERS, uint8_t, 0)                                                                    \
    X(add_16, SW_ADD_INTEGERS, uint16_t, 1)                                                                  \
    X(add_32, SW_ADD_INTEGERS, uint32_t, 2)                                                                  \
    X(add_64, SW_ADD_INTEGERS, uint64_t, 3)                                                                  \
    X(add_float, SW_ADD_REALS, float, 2)                                                                     \
    X(add_double, SW_ADD_REALS, double, 3)                                                                   \
    X(least_8, SW_KEEP_LEAST, uint8_t, 0)                                                                    \
    X(least_16, SW_KEEP_LEAST, uint16_t, 1)                                                                  \
    X(least_32, SW_KEEP_LEAST, uint32_t, 2)                                                                  \
    X(least_64, SW_KEEP_LEAST, uint64_t, 3)

/* Combines two plain variables, by a kind from that list. */
#define SW_COMBINE(kind, type, ranking, a, b) kind##_OF(type, ranking, a, b)
#define SW_ADD_INTEGERS_OF(type, ranking, a, b) ((void)(ranking), (type)((a) + (b)))
#define SW_ADD_REALS_OF(type, ranking, a, b) ((void)(ranking), SW_SETTLE_NAN(type, (a) + (b)))
#define SW_KEEP_LEAST_OF(type, ranking, a, b)                                                                \
    (SW_RANK(type, ranking, b) < SW_RANK(type, ranking, a) ? (b) : (a))

enum {
    SW_SIZE_CLASSES = 4
};

static inline int sw_size_class(size_t scalar_size)
{
    return __builtin_ctzll(scalar_size);
}

/* Sets `count` scalars of `size` bytes to `bits`. */
void sw_set_scalars(void *scalars, size_t count, size_t size, uint64_t bits);
#endif

#endif
