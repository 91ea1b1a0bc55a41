/* How a kernel subscripts its arrays, as lib/jit/subscripts.c reads it from the text. What the text leaves in
 * doubt counts as the worse case. */
#ifndef SW_CODELETS_KERNEL_SUBSCRIPTS_H
#define SW_CODELETS_KERNEL_SUBSCRIPTS_H

#include <starweave/kernel_macros.h>

/* From best to worst. */
typedef enum sw_pattern {
    SW_PATTERN_NONE,
    SW_PATTERN_OWN_ITEM, /* `x[i]` in a loop of rank 1, or SW_AT with the loop's indexes in their order */
    SW_PATTERN_POSITION, /* `x[SW_POSITION]`, or a setter's `x[j]` */
    SW_PATTERN_CONSTANT, /* the same items in every iteration, such as `x[0]` */
    SW_PATTERN_OFFSET,   /* each subscript is a constant, or an index plus a constant */
    SW_PATTERN_OTHER
} sw_pattern;

typedef struct sw_array_use {
    sw_pattern reads;
    sw_pattern writes;
    bool always_writes; /* every iteration assigns to a whole item */
    bool uses_shape;    /* SW_AT is among its subscripts */
    bool uses_length;   /* and a plain subscript is */
    bool escapes;       /* a pointer or reference leads into it; then both patterns are SW_PATTERN_OTHER, or
                         * in C++ the same */
} sw_array_use;

/* Every iteration makes the subscripts `index + lowest` and `index + highest` on one axis of an array. */
typedef struct sw_subscript_span {
    uint8_t parameter;
    uint8_t rank; /* of the SW_AT, or 0 for a plain subscript */
    uint8_t axis;
    int8_t index; /* i is 0, and a loop's SW_POSITION follows its last; or one of these: */
    int32_t lowest;
    int32_t highest;
} sw_subscript_span;

enum {
    SW_NO_INDEX = -1,
    SW_UNKNOWN_INDEX = -2 /* only the rank is known */
};

typedef struct sw_subscripts {
    sw_array_use arrays[SW_MAX_PARAMETERS]; /* by parameter */
    sw_subscript_span *spans;
    size_t span_count;
} sw_subscripts;

#endif
