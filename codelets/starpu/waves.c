#include "codelets/starpu/waves.h"

#include "codelets/base/cost.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* The first round meets page faults, and the second may still find lists that are being filled. */
    FIRST_TIMED_ROUND = 1,
    SECOND_TIMED_ROUND = 4,
    FEWEST_ROUNDS_PER_TIMING = 64,
    MOST_ROUNDS_PER_TIMING = 4096
};

/* Microseconds for starting a wave and for moving its data between cores, and for rousing an idle team. */
static const double wave_cost = 8;
static const double waking_cost = 200;

/* Microseconds of rounds between timings. Timing a round of tiny steps takes as long as running it. */
static const double timing_interval = 20e3;

/* Waves change the order of the steps, which may cost a round this part of its time in cache misses. */
static const double reordering_cost = 0.05;

struct sw_waves {
    uint32_t count;
    uint64_t rounds;
    uint64_t next_timed;
    _Atomic float latest_time; /* of a round */
    bool pays;
    double time_in_turn;
    sw_wave_entry *order;
    sw_wave_entry steps[];
};

sw_waves *sw_waves_create(uint32_t step_count)
{
    sw_waves *waves = calloc(1, sizeof *waves + 2 * (size_t)step_count * sizeof(sw_wave_entry));
    if (!waves)
        return NULL;
    waves->count = step_count;
    waves->next_timed = FIRST_TIMED_ROUND;
    waves->order = waves->steps + step_count;
    return waves;
}

void sw_waves_describe(sw_waves *waves, uint32_t step, uint32_t depth, bool may_join)
{
    waves->steps[step] = (sw_wave_entry){.step = step, .depth = depth, .length = 1, .may_join = may_join};
}

sw_round_kind sw_waves_next_round(sw_waves *waves)
{
    if (waves->rounds++ == waves->next_timed)
        return SW_ROUND_TIMED;
    return waves->pays ? SW_ROUND_IN_WAVES : SW_ROUND_IN_TURN;
}

void sw_waves_note_step(sw_waves *waves, uint32_t step, double time, double alone)
{
    waves->steps[step].time = (float)time;
    waves->steps[step].alone = (float)alone;
}

static int compare_entries(const void *one, const void *other)
{
    const sw_wave_entry *a = one;
    const sw_wave_entry *b = other;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->may_join != b->may_join)
        return a->may_join ? 1 : -1;
    return (a->alone < b->alone) - (a->alone > b->alone);
}

/* Makes a wave of as many of one depth's shortest steps as saves the most time, and returns that time. */
static double form_wave(sw_wave_entry *entries, uint32_t count, int threads)
{
    double in_turn = 0;
    double alone = 0;
    double best = 0;
    uint32_t first = count - 1;
    for (uint32_t at = count; at-- > 0 && entries[at].may_join;) {
        in_turn += entries[at].time;
        alone += entries[at].alone;
        const double saved = in_turn - wave_cost - fmax(entries[at].alone, alone / threads);
        if (saved > best && at < count - 1) {
            best = saved;
            first = at;
        }
    }
    entries[first].length = count - first;
    return best;
}

static void schedule_timing(sw_waves *waves)
{
    const double rounds = fmin(timing_interval / waves->time_in_turn, MOST_ROUNDS_PER_TIMING);
    if (waves->next_timed == FIRST_TIMED_ROUND)
        waves->next_timed = SECOND_TIMED_ROUND;
    else
        waves->next_timed += (uint64_t)fmax(rounds, FEWEST_ROUNDS_PER_TIMING);
}

void sw_waves_plan(sw_waves *waves, int threads, bool team_is_awake)
{
    sw_wave_entry *order = waves->order;
    waves->time_in_turn = 0;
    for (uint32_t i = 0; i < waves->count; i++) {
        order[i] = waves->steps[i];
        waves->time_in_turn += order[i].time;
    }
    qsort(order, waves->count, sizeof *order, compare_entries);
    double saved = 0;
    for (uint32_t first = 0, end = 0; first < waves->count; first = end) {
        while (end < waves->count && order[end].depth == order[first].depth)
            end++;
        saved += form_wave(order + first, end - first, threads);
    }
    waves->pays = saved > reordering_cost * waves->time_in_turn + (team_is_awake ? 0 : waking_cost);
    waves->latest_time = (float)waves->time_in_turn;
    schedule_timing(waves);
}

const sw_wave_entry *sw_waves_order(const sw_waves *waves)
{
    return waves->order;
}

void sw_waves_note_round(sw_waves *waves, double time)
{
    waves->pays &= sw_timing_confirm(&waves->latest_time, (float)time) <= (float)waves->time_in_turn;
}
