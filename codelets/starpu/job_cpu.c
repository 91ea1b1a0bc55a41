/* Running a job on a CPU worker. */
#include "codelets/starpu/job.h"

#include "codelets/base/fp_environment.h"
#include "codelets/starpu/observer.h"
#include "codelets/starpu/waves.h"

/* What a job's rounds have in common. */
typedef struct run {
    sw_job *job;
    char *scratch;
    const sw_cores *cores;
    int most;  /* threads that a step may ask for */
    int usual; /* and that it gets otherwise */
    sw_waves *waves;
} run;

typedef struct wave {
    const run *whole;
    const sw_wave_entry *entries;
} wave;

static int fewest(int limit, int requested)
{
    return requested > 0 && requested < limit ? requested : limit;
}

/* A team's thread that shares a core with the submitting one holds up its whole team for a time slice, and
 * then spins for another while that thread wants to wake. A brief job loses far more by that than by a core.
 */
static int usual_threads(const sw_job *job, const sw_cores *cores)
{
    static const double brief_microseconds = 2000;
    if (!cores->lends_last)
        return cores->count;
    const double time = sw_model_predict(job->model, SW_SIDE_CPU, cores->count, job->work[SW_SIDE_CPU]);
    return time < brief_microseconds ? cores->count - 1 : cores->count;
}

static run prepare(sw_job *job, char *scratch)
{
    const sw_cores *cores = &sw_workers[job->worker].cores;
    const int most = fewest(cores->count, job->placement.threads);
    const int usual = fewest(most, usual_threads(job, cores));
    return (run){job, scratch, cores, most, usual, usual > 1 ? job->waves : NULL};
}

static sw_team team_for(const run *whole, const sw_job_step *next)
{
    return (sw_team){.size = next->requested.threads > 0 ? fewest(whole->most, next->requested.threads)
                                                         : whole->usual,
                     .user_grain = next->requested.grain,
                     .threads_used = 1,
                     .cores = whole->cores};
}

static inline void begin_step(const run *whole, sw_job_step *next)
{
    next->outcome = (sw_outcome){.failure = whole->job->missing.bytes > 0};
    next->step->outcome = &next->outcome;
    next->step->scratch = whole->scratch ? whole->scratch + next->scratch_offset : NULL;
    sw_step_begin(next->step, whole->job->slots);
}

static inline void run_kernel(sw_job_step *next, sw_team *team)
{
    if (next->step->halt || next->outcome.failure)
        return;
    next->codelet->cpu(next->step, team);
    next->used = (sw_tuning){.threads = team->threads_used, .grain = team->grain_used};
}

static inline void end_step(sw_job *job, sw_job_step *done)
{
    sw_step_end(done->step, &done->outcome, job->slots);
    job->failed |= sw_step_failed(done->step, &done->outcome);
}

static void run_in_turn(const run *whole, sw_job_step *first, uint32_t count)
{
    for (sw_job_step *next = first; next < first + count; next++) {
        begin_step(whole, next);
        sw_team team = team_for(whole, next);
        run_kernel(next, &team);
        end_step(whole->job, next);
    }
}

static void run_timed(const run *whole)
{
    bool team_is_awake = false;
    for (uint32_t i = 0; i < whole->job->step_count; i++) {
        sw_job_step *next = &whole->job->steps[i];
        sw_team team = team_for(whole, next);
        team.is_timed = true;
        begin_step(whole, next);
        const double start = starpu_timing_now();
        run_kernel(next, &team);
        const double time = starpu_timing_now() - start;
        end_step(whole->job, next);
        sw_waves_note_step(whole->waves, i, time, time + team.time_saved);
        team_is_awake |= team.threads_used > 1;
    }
    sw_waves_plan(whole->waves, whole->usual, team_is_awake);
}

static void run_alone(void *context, size_t begin, size_t end)
{
    const wave *steps = context;
    for (size_t i = begin; i < end; i++) {
        sw_job_step *next = &steps->whole->job->steps[steps->entries[i].step];
        sw_team lone = team_for(steps->whole, next);
        lone.size = 1;
        run_kernel(next, &lone);
    }
}

/* Only the leader touches the slots, since steps that read one array may each learn facts about it. */
static void run_wave(const run *whole, const sw_wave_entry *entries)
{
    sw_job *job = whole->job;
    for (uint32_t i = 0; i < entries->length; i++)
        begin_step(whole, &job->steps[entries[i].step]);
    sw_team team = {.size = whole->usual, .cores = whole->cores};
    sw_team_for(&team, entries->length, 1, run_alone, &(wave){whole, entries});
    for (uint32_t i = 0; i < entries->length; i++)
        end_step(job, &job->steps[entries[i].step]);
}

static void run_in_waves(const run *whole)
{
    const double start = starpu_timing_now();
    const sw_wave_entry *order = sw_waves_order(whole->waves);
    for (const sw_wave_entry *next = order; next < order + whole->job->step_count; next += next->length) {
        if (next->length > 1)
            run_wave(whole, next);
        else
            run_in_turn(whole, &whole->job->steps[next->step], 1);
    }
    sw_waves_note_round(whole->waves, starpu_timing_now() - start);
}

static void run_round(const run *whole)
{
    switch (whole->waves ? sw_waves_next_round(whole->waves) : SW_ROUND_IN_TURN) {
    case SW_ROUND_IN_TURN:
        run_in_turn(whole, whole->job->steps, whole->job->step_count);
        break;
    case SW_ROUND_TIMED:
        run_timed(whole);
        break;
    case SW_ROUND_IN_WAVES:
        run_in_waves(whole);
        break;
    }
}

void sw_job_run_on_host(sw_job *job, int worker, void *buffers[])
{
    // The application may have started this worker, and its functions may change the environment.
    SW_DEFAULT_FP_ENVIRONMENT();
    const run whole = prepare(job, sw_job_enter(job, worker, buffers));
    const sw_observer *observer = sw_current_observer;
    if (observer)
        observer->job_begins(job);

    run_round(&whole);
    for (; job->has_round && job->has_round(job); job->rounds++) {
        job->begin_round(job);
        run_round(&whole);
    }

    job->end = starpu_timing_now();
    if (observer)
        observer->job_issued(job);
}

void sw_job_run_cpu(void *buffers[], void *argument)
{
    sw_job *job = argument;
    sw_job_run_on_host(job, starpu_worker_get_id(), buffers);
    job->finished(job);
}
