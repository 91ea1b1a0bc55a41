/* Sets items to an arithmetic progression. View: the destination. Values: an sw_progression, then the items
 * that it refers to. */
#ifndef SW_CODELETS_IOTA_H
#define SW_CODELETS_IOTA_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

SW_BEGIN_DECLS

typedef struct sw_progression {
    /* Offsets among the values, or 0 for the defaults: the index base, and 1. */
    uint32_t first;
    uint32_t step;
    bool real;
    uint8_t padding[3];
} sw_progression;

/* One component of the progression's `first` or `step`. */
#define SW_PROGRESSION_TERM(type, progression, offset, component, otherwise)                                 \
    ((offset) ? ((const type *)(const void *)((const char *)(progression) + (offset)))[component]            \
              : (type)(otherwise))

extern struct sw_codelet sw_iota_codelet;

void sw_iota_cpu(const sw_step *step, sw_team *team);
void sw_iota_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
