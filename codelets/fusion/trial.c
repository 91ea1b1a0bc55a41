#include "codelets/fusion/trial.h"

#include "codelets/fusion/fusion.h"

enum {
    FEWEST_PAIRS = 2,
    MOST_PAIRS = 6,
    FIRST_REST = 256,
    MOST_DOUBLINGS = 8
};

/* Fused time over unfused. Waiting for all the members takes a little, which is not measured. */
static const double worthwhile = 0.98;
static const double clear_gain = 0.85;
static const double clear_loss = 1.1;
/* Microseconds. Shorter times vary too much to give up on early. */
static const double steady_time = 200;

static bool is_fused_turn(const sw_trial *trial)
{
    return trial->samples % 2 == 0;
}

sw_turn sw_trial_next(sw_trial *trial)
{
    if (sw_fusing == SW_FUSE_ALWAYS)
        return (sw_turn){.fuses = true};
    if (sw_trial_is_open(trial))
        return (sw_turn){is_fused_turn(trial), true};
    trial->rest--;
    return (sw_turn){.fuses = !trial->is_lost};
}

/* Noise only ever adds time, so the least of each way counts. */
void sw_trial_note(sw_trial *trial, double microseconds, double work)
{
    double *least = &trial->least[is_fused_turn(trial)];
    if (trial->samples < 2 || microseconds / work < *least)
        *least = microseconds / work;
    if (++trial->samples % 2 != 0 || trial->samples < 2 * FEWEST_PAIRS)
        return;
    const double ratio = trial->least[true] / trial->least[false];
    if (trial->samples < 2 * MOST_PAIRS && ratio > clear_gain &&
        (ratio < clear_loss || microseconds < steady_time))
        return;
    trial->is_lost = ratio > worthwhile;
    trial->gain = trial->is_lost ? 0 : (trial->least[false] - trial->least[true]) * work;
    trial->samples = 0;
    trial->rest = (uint64_t)FIRST_REST << sw_min(trial->rounds++, MOST_DOUBLINGS);
}
