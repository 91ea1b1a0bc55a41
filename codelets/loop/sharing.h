/* Sharing a loop among a team, by its traffic and by how long its iterations have taken. */
#ifndef SW_CODELETS_LOOP_SHARING_H
#define SW_CODELETS_LOOP_SHARING_H

#include "codelets/base/team.h"
#include "codelets/shared/kernel/state.h"

typedef struct sw_shared_loop {
    size_t count;
    size_t bytes; /* that an iteration moves */
    sw_pace *pace;
    void *context;
    /* For a loop with reductions: cuts it into pieces of about `wanted` positions, and returns their size. */
    size_t (*cut)(void *context, size_t wanted);
    /* Runs some positions, which make up whole pieces. */
    sw_chunk_function *run;
} sw_shared_loop;

void sw_loop_share(const sw_shared_loop *loop, sw_team *team);

#endif
