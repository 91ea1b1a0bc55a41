/* Chores run one at a time, in order, on whichever thread posts one while none is running. So the protocol's
 * state needs no lock, and callbacks that set each other off do not nest. A chore never waits. */
#ifndef SW_MPI_CHORE_H
#define SW_MPI_CHORE_H

#include "lib/base/list.h"

typedef struct sw_chore {
    sw_link link;
    void (*run)(struct sw_chore *chore);
} sw_chore;

void sw_chore_post(sw_chore *chore);

/* Waits until a chore has set `*flag`, and has returned. */
void sw_chore_await(const bool *flag);

#endif
