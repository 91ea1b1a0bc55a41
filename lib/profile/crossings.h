/* The wrapped arrays that a profile sees moved again and again. They are known by their memory, so that one
 * which is wrapped anew in each step is found too. */
#ifndef SW_PROFILE_CROSSINGS_H
#define SW_PROFILE_CROSSINGS_H

#include "lib/base/vector.h"
#include "lib/profile/watch.h"

typedef struct sw_crossing {
    sw_profile_array row;
    uint32_t label; /* of its `user` */
} sw_crossing;

/* It starts as zeros. */
typedef struct sw_crossings {
    void *tree;
    size_t count;
    SW_VECTOR(sw_crossing *) repeated;
} sw_crossings;

void sw_crossings_note_transfer(sw_crossings *all, const sw_transfer_report *report, double seconds);

/* Names the wrapped arrays that a step has used away from their memory, after that step. */
void sw_crossings_note_use(sw_crossings *all, const sw_step_report *report, uint32_t label);

void sw_crossings_free(sw_crossings *all);

#endif
