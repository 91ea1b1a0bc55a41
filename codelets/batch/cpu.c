#include "codelets/batch/cpu.h"

#include "codelets/base/clock.h"
#include "codelets/base/fp_environment.h"
#include "codelets/base/spin.h"

/* Microseconds of work on the leader alone, after which the team's threads stop polling for more. */
static const float longest_alone = 200;

typedef struct progress {
    sw_batch *batch;
    const sw_cpu_executor *cpu;
    sw_run run;  /* what is left of it */
    float alone; /* microseconds since the team was used */
} progress;

static sw_team team_for(const sw_cpu_executor *cpu, const sw_tuning *requested)
{
    const int asked = requested->threads < cpu->most ? requested->threads : cpu->most;
    return (sw_team){.size = asked > 0 ? asked : cpu->usual,
                     .user_grain = requested->grain,
                     .threads_used = 1,
                     .cores = cpu->cores};
}

static void call_codelet(const sw_batch *batch, sw_batch_step *next, sw_team *team, bool is_timed)
{
    const bool is_named = is_timed && sw_gpu.push_range;
    if (is_named)
        sw_gpu.push_range(batch->hooks->title(next));
    next->codelet->cpu(sw_step_of(next), team);
    if (is_named)
        sw_gpu.pop_range();
    (void)sw_fp_reset(); // a user's code may have changed it
}

static void run_step(progress *state, sw_batch_step *next)
{
    sw_batch *batch = state->batch;
    sw_step *step = sw_step_of(next);
    step->outcome = &next->outcome;
    step->scratch = batch->scratch;
    const bool runs = sw_batch_begin_step(batch, next, batch->slots);
    const bool learns =
        runs && state->cpu->model_threads && sw_step_is_sampled(next, SW_SIDE_CPU, batch->started - 1);
    const bool is_timed = sw_steps_are_timed;
    const double start = learns || is_timed ? sw_clock_microseconds() : batch->start;
    sw_team team = team_for(state->cpu, &next->requested);
    sw_team_hint(&team, step, step->size);
    if (runs)
        call_codelet(batch, next, &team, is_timed);
    const bool is_wanted = sw_steps_are_timed;
    const double end = learns || is_wanted ? sw_clock_microseconds() : 0;
    if (is_wanted) {
        next->start = start;
        next->end = end;
        next->used = (sw_tuning){.threads = runs ? team.threads_used : 0, .grain = team.grain_used};
    }
    if (learns && !sw_step_failed(step, &next->outcome))
        sw_model_learn(next->model, SW_SIDE_CPU, state->cpu->model_threads,
                       sw_step_work(next->codelet, step, SW_SIDE_CPU), end - start);
    state->alone = team.threads_used > 1 ? 0 : state->alone + next->expected[SW_SIDE_CPU];
    sw_batch_end_step(batch, next);
}

/* False if there is none. */
static bool await_step(progress *state)
{
    for (unsigned turns = 0; state->run.count == 0;) {
        const sw_taking taking = sw_batch_take(state->batch, NULL, SW_SIDE_CPU, false, &state->run);
        if (taking == SW_NOTHING_MORE)
            return false;
        if (taking == SW_NOTHING_YET)
            sw_spin(&turns);
    }
    return true;
}

/* Another core wrote the steps. Fetched as they are met, their lines would take longer than a small kernel.
 */
static void fetch_ahead(const sw_batch *batch, const sw_batch_step *step)
{
    enum {
        MOST_BYTES = 1024
    };
    if (batch->known < batch->started + 2)
        return;
    for (size_t at = 0; at < step->size && at < MOST_BYTES; at += SW_LINE)
        __builtin_prefetch((const char *)step->next + at, 1);
}

/* No step of a batch that has been cut short may run, by itself or fused. */
static bool is_passed_over(sw_batch *batch, sw_batch_step *next)
{
    if (!batch->is_cut_short && next->codelet->pass)
        batch->is_cut_short = !next->codelet->pass(batch, next);
    return batch->is_cut_short;
}

static void run_next(progress *state)
{
    sw_batch_step *next = state->run.first;
    fetch_ahead(state->batch, next);
    sw_batch_advance(state->batch, 1);
    if (!is_passed_over(state->batch, next))
        run_step(state, next);
    if (--state->run.count > 0)
        state->run.first = next->next;
    sw_batch_complete(state->batch, 1);
}

/* A user's function may start regions of its own. */
static bool suits_kept_team(const progress *state)
{
    const sw_batch_step *next = state->run.first;
    return state->alone < longest_alone && !next->codelet->stands_alone &&
           next->requested.threads <= state->cpu->usual;
}

static void run_with_kept_team(void *context)
{
    do
        run_next(context);
    while (await_step(context) && suits_kept_team(context));
}

void sw_batch_run_on_cpu(sw_batch *batch, const sw_cpu_executor *cpu)
{
    progress state = {.batch = batch, .cpu = cpu, .alone = longest_alone};
    while (await_step(&state)) {
        const bool is_last = batch->state == 2 * (batch->started + 1) + 1;
        if (cpu->usual > 1 && !is_last && suits_kept_team(&state))
            sw_team_keep(cpu->cores, cpu->usual, run_with_kept_team, &state);
        else
            run_next(&state);
    }
}
