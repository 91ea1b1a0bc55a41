/* Sorts by keys. Views: the keys, then the destination of the keys, the values and their destination, as far
 * as the kind has them. Values: an sw_sorting. */
#ifndef SW_CODELETS_SORT_H
#define SW_CODELETS_SORT_H

#include "codelets/shared/radix/radix.h"

SW_BEGIN_DECLS

typedef enum sw_sort_kind {
    SW_SORT_KEYS,
    SW_SORT_CARRYING,  /* the values are the records' payloads */
    SW_SORT_GATHERING, /* the payloads are positions, which the values are then gathered through */
    SW_SORT_POSITIONS  /* the only destination is for those */
} sw_sort_kind;

enum {
    SW_SORT_VALUES_VIEW = 2,
    SW_SORTED_VALUES_VIEW = 3
};

typedef struct sw_sorting {
    sw_ranking ranking;
    uint8_t kind; /* an sw_sort_kind */
    uint8_t padding[7];
} sw_sorting;

/* The step's radix sort. What that sorts and no view takes goes to the first `room` bytes of scratch memory.
 */
typedef struct sw_sort_plan {
    sw_radix_sort radix;
    size_t room;
    bool gathers;
} sw_sort_plan;

sw_sort_plan sw_sort_plan_of(const sw_step *step);

extern struct sw_codelet sw_sort_codelet;

void sw_sort_cpu(const sw_step *step, sw_team *team);
void sw_sort_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
