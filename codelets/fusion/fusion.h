/* Running neighbouring steps as one, with the same results and failures as one after the other.
 *
 * A fusion is laid out from one repetition of some steps, and serves any other with the same signatures.
 * Calls take steps that have begun in their order, each as if those before it had succeeded. When a member
 * fails, all that do not depend on it still run to their ends. Those that do may have written items, but only
 * of arrays whose old contents they would have discarded. */
#ifndef SW_FUSION_FUSION_H
#define SW_FUSION_FUSION_H

#include "codelets/base/codelet.h"

enum {
    SW_FUSION_MOST_MEMBERS = 16
};

/* The values of SW_FUSE. */
typedef enum sw_fusion_mode {
    SW_FUSE_NEVER,
    SW_FUSE_WHERE_FASTER,
    SW_FUSE_ALWAYS /* whatever the sizes and the times, and waiting for the compiler */
} sw_fusion_mode;

/* The running engine's. */
extern sw_fusion_mode sw_fusing;

typedef struct sw_fusion_candidate {
    const sw_codelet *codelet;
    const sw_step *step;
    const sw_tuning *requested;
} sw_fusion_candidate;

/* Why a step did not join those before it. */
typedef enum sw_obstacle_kind {
    SW_OBSTACLE_NONE,
    SW_OBSTACLE_OPERATION, /* it never fuses */
    SW_OBSTACLE_RANGE,
    SW_OBSTACLE_LIMIT,
    SW_OBSTACLE_SLOWER,
    SW_OBSTACLE_COMPILER,
    /* These are about one of its arrays. */
    SW_OBSTACLE_SUBSCRIPT,
    SW_OBSTACLE_REDUCTION,
    SW_OBSTACLE_FAILURE
} sw_obstacle_kind;

typedef struct sw_obstacle {
    uint8_t kind; /* an sw_obstacle_kind */
    uint8_t view;
} sw_obstacle;

#endif
