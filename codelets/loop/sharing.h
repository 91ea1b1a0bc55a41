/* Sharing a loop among a team, by its traffic and by how long its iterations have taken. */
#ifndef SW_CODELETS_LOOP_SHARING_H
#define SW_CODELETS_LOOP_SHARING_H

#include "codelets/base/team.h"
#include "codelets/shared/kernel/host.h"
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

/* A call has a binding for each view, and seldom many values. */
static inline void sw_host_call_hint(sw_team *team, const sw_host_call *call)
{
    sw_team_hint(team, call,
                 offsetof(sw_host_call, bindings) + (call->step->view_count + 2) * sizeof(sw_binding));
}

void sw_loop_share(const sw_shared_loop *loop, sw_team *team);

#endif
