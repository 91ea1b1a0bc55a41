#include "codelets/base/cost.h"

#include <math.h>

int sw_widest_team = 1;

/* First estimates, in microseconds and bytes per microsecond, for current server processors and GPUs. */
static const double cpu_fixed = 0.3;
static const double team_fixed = 3;
static const double cached_core_rate = 25e3;
static const double core_rate = 10e3;
static const double team_core_rate = 5e3;
static const double gpu_fixed = 3;
static const double gpu_rate = 2000e3;
static const double cache_bytes = 1 << 20;

/* A side is tried again only if it could take less than this part of the other's time. */
static const double worth_retrying = 0.8;
/* Microseconds that a retry may cost unforeseen, to wake threads, allocate or capture. */
static const double retry_fixed = 2000;
/* How many times a retry's cost must have been forgone before it. */
static const double least_patience = 2;
static const double most_patience = 128;

enum {
    /* How many powers of two away a measurement still says something. */
    REACH = 4,
    /* The first finds the caches cold, or is not measured at all. */
    TASKS_PER_RETRY = 2
};

#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static double estimate(const sw_model *model, sw_side side, int threads, double work)
{
    if (model->work_is_time)
        return work;
    if (side == SW_SIDE_GPU)
        return gpu_fixed + work / gpu_rate;
    const double alone = cpu_fixed + work / (work < cache_bytes ? cached_core_rate : core_rate);
    const double rate = work < cache_bytes * threads ? cached_core_rate : team_core_rate;
    return threads > 1 ? fmin(alone, team_fixed + work / (rate * threads)) : alone;
}

static int size_class(double work)
{
    const double largest = (double)(1ULL << (SW_MODEL_SIZES - 1));
    return work < 1 ? 0 : 63 - __builtin_clzll((uint64_t)(work < largest ? work : largest));
}

static float correction_near(const sw_timings *timings, int size)
{
    for (int distance = 0; distance <= REACH; distance++) {
        const float above = size + distance < SW_MODEL_SIZES ? timings[size + distance].correction : 0;
        const float below = size >= distance ? timings[size - distance].correction : 0;
        if (above > 0 || below > 0)
            return above > 0 ? above : below;
    }
    return 1;
}

double sw_model_predict(const sw_model *model, sw_side side, int threads, double work)
{
    return estimate(model, side, threads, work) * correction_near(model->timings[side], size_class(work));
}

double sw_model_best_case(const sw_model *model, sw_side side, int threads, double work)
{
    const float least = model->timings[side][size_class(work)].least;
    return estimate(model, side, threads, work) * (least > 0 && least < 1 ? least : 1);
}

bool sw_model_is_measured(const sw_model *model, double work)
{
    const int size = size_class(work);
    return model->timings[SW_SIDE_CPU][size].correction > 0 ||
           model->timings[SW_SIDE_GPU][size].correction > 0;
}

static uint8_t one_more(uint8_t count)
{
    return count + (count < UINT8_MAX);
}

/* It grows with the evidence against the side: retries that failed, and runs that agree. */
static double patience(const sw_timings *timings)
{
    const double alike = timings->alike;
    return fmin(most_patience, fmax(least_patience * exp2(2 * timings->retries), alike * alike / 2));
}

/* A side that never runs is never corrected. So it is tried again once the time that it might have saved is a
 * multiple of what trying it is expected to cost, which keeps retries to a small part of the whole. */
bool sw_model_retries(sw_model *model, sw_side lost, double work, const sw_choice *choice)
{
    // Where it is expected to be faster, only the transfers keep it away, and those are weighed elsewhere.
    if (choice->best_case >= worth_retrying * fmin(choice->chosen, choice->expected) ||
        choice->expected < worth_retrying * choice->chosen)
        return false;
    sw_timings *timings = &model->timings[lost][size_class(work)];
    const uint8_t to_place = timings->to_place;
    if (to_place > 0) {
        SET(timings->to_place, to_place - 1);
        return true;
    }
    const double cost =
        retry_fixed + choice->transfers + TASKS_PER_RETRY * fmax(0, choice->expected - choice->chosen);
    const double forgone = timings->forgone + choice->chosen - choice->best_case;
    const bool is_due = forgone >= patience(timings) * cost;
    SET(timings->forgone, is_due ? 0 : (float)forgone);
    if (is_due) {
        SET(timings->retries, one_more(timings->retries));
        SET(timings->to_place, TASKS_PER_RETRY - 1);
        SET(timings->to_measure, TASKS_PER_RETRY);
    }
    return is_due;
}

/* The first slow time that is confirmed still finds the caches cold, and counts half. Zero for no correction
 * yet. */
static float corrected(float old, float confirmed)
{
    if (old == 0)
        return fminf(confirmed, (1 + confirmed) / 2);
    return old + (confirmed < old ? 0.5F : 0.125F) * (confirmed - old);
}

void sw_model_learn(sw_model *model, sw_side side, int threads, double work, double microseconds)
{
    const int size = size_class(work);
    sw_timings *timings = &model->timings[side][size];
    const float ratio = (float)(fmax(microseconds, 0.01) / estimate(model, side, threads, work));
    const float before = timings->latest;
    const float confirmed = sw_timing_confirm(&timings->latest, ratio);
    float correction =
        before == 0 && ratio > 1 ? timings->correction : corrected(timings->correction, confirmed);
    const uint8_t to_measure = timings->to_measure;
    if (to_measure > 0) {
        // What was known is old, so a faster run replaces it.
        const float known = correction_near(model->timings[side], size);
        correction = ratio < known ? ratio : correction;
        SET(timings->to_measure, to_measure - 1);
        if (ratio < known / 2)
            SET(timings->retries, 0);
    }
    SET(timings->correction, correction);
    if (timings->least == 0 || correction < timings->least)
        SET(timings->least, correction);
    SET(timings->alike, ratio < 2 * before && before < 2 * ratio ? one_more(timings->alike) : 1);
    SET(timings->forgone, 0);
}
