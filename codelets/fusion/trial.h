/* Finding out whether fusing pays, by timing both ways in turn. */
#ifndef SW_FUSION_TRIAL_H
#define SW_FUSION_TRIAL_H

#include <stdbool.h>
#include <stdint.h>

/* It starts as zeros. */
typedef struct sw_trial {
    uint64_t rest;    /* runs until it opens again */
    unsigned rounds;  /* that have been decided */
    unsigned samples; /* in this round */
    double least[2];  /* time for a unit of work, unfused and fused */
    double gain;      /* microseconds that a run saves, by the latest round */
    bool is_lost;
} sw_trial;

typedef struct sw_turn {
    bool fuses;
    bool is_timed;
} sw_turn;

static inline bool sw_trial_is_open(const sw_trial *trial)
{
    return trial->rest == 0;
}

/* How to run the next repetition. */
sw_turn sw_trial_next(sw_trial *trial);

/* Takes the time of the latest turn that was to be timed. */
void sw_trial_note(sw_trial *trial, double microseconds, double work);

#endif
