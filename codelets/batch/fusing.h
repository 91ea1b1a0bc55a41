/* What launches and replays share in order to run a sequence's groups fused on a GPU. */
#ifndef SW_BATCH_FUSING_H
#define SW_BATCH_FUSING_H

#include "codelets/batch/groups.h"

/* Whether the group's kernel is on that GPU. The first call asks for it. */
bool sw_group_is_compiled(sw_group *group, const sw_members *members, sw_fused_form form, int device);

/* The same for all the groups of a whole sequence that have not lost their trials. */
bool sw_run_is_compiled(const sw_run *run, sw_fused_form form, int device);

/* How many launches a whole sequence takes with those groups fused. */
uint32_t sw_run_launches(const sw_run *run);

/* Like sw_trial_next(), for what is about to be added to the stream. A turn that is timed has been started,
 * and counts once it has been stopped and the stream has passed it. Until then no other is timed. */
sw_turn sw_stopwatch_start(sw_stopwatch *watch, sw_trial *trial, sw_stream stream);
void sw_stopwatch_stop(sw_stopwatch *watch, double work, sw_stream stream);

#endif
