/* A group's steps that are too small to share among a team may still keep it busy together. A wave is a set
 * of such steps that do not depend on each other, and each runs on one thread. Now and then a round runs its
 * steps in turn and is timed, and the waves of the next rounds are planned from those times. */
#ifndef SW_STARPU_WAVES_H
#define SW_STARPU_WAVES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sw_waves sw_waves;

/* One step, in the order in which a round with waves takes them. Times are in microseconds. */
typedef struct sw_wave_entry {
    uint32_t step;
    uint32_t depth;  /* the length of the longest chain of steps that it must follow */
    uint32_t length; /* of the wave that starts here; 1 if the step has the team to itself */
    bool may_join;
    float time;  /* with the team */
    float alone; /* on one thread */
} sw_wave_entry;

typedef enum sw_round_kind {
    SW_ROUND_IN_TURN,
    SW_ROUND_TIMED,
    SW_ROUND_IN_WAVES
} sw_round_kind;

/* Returns a block for free(), or NULL. Each step must be described before the first round. */
sw_waves *sw_waves_create(uint32_t step_count);
void sw_waves_describe(sw_waves *waves, uint32_t step, uint32_t depth, bool may_join);

/* How to run the next round. */
sw_round_kind sw_waves_next_round(sw_waves *waves);

/* In a timed round, after each step. */
void sw_waves_note_step(sw_waves *waves, uint32_t step, double time, double alone);

/* After a timed round. `team_is_awake` says whether any of its steps used the team. */
void sw_waves_plan(sw_waves *waves, int threads, bool team_is_awake);

/* An entry for each step. Within a wave, the longest come first. */
const sw_wave_entry *sw_waves_order(const sw_waves *waves);

/* After a round in waves. */
void sw_waves_note_round(sw_waves *waves, double time);

#endif
