#include "codelets/core/cost.h"

#include <math.h>
#include <stdatomic.h>

/* First estimates, in microseconds and bytes per microsecond, for current server processors and GPUs. */
static const double cpu_fixed = 0.3;
static const double team_fixed = 3;
static const double cached_core_rate = 25e3;
static const double core_rate = 10e3;
static const double team_core_rate = 5e3;
static const double gpu_fixed = 10;
static const double gpu_rate = 2000e3;
static const double cache_bytes = 1 << 20;

/* How many powers of two away a measurement still says something. */
enum {
    REACH = 4
};

double sw_gpu_streaming_time(double work)
{
    return work / gpu_rate;
}

static double estimate(const sw_model *model, sw_side side, int threads, double work)
{
    if (model->work_is_time)
        return work;
    if (side == SW_SIDE_CUDA)
        return gpu_fixed + sw_gpu_streaming_time(work);
    const double alone = cpu_fixed + work / (work < cache_bytes ? cached_core_rate : core_rate);
    const double rate = work < cache_bytes * threads ? cached_core_rate : team_core_rate;
    return threads > 1 ? fmin(alone, team_fixed + work / (rate * threads)) : alone;
}

static int size_class(double work)
{
    const int power = work < 1 ? 0 : ilogb(work);
    return power < SW_MODEL_SIZES ? power : SW_MODEL_SIZES - 1;
}

static float correction_near(const _Atomic float *corrections, int size)
{
    for (int distance = 0; distance <= REACH; distance++) {
        const float above = size + distance < SW_MODEL_SIZES ? corrections[size + distance] : 0;
        const float below = size >= distance ? corrections[size - distance] : 0;
        if (above > 0 || below > 0)
            return above > 0 ? above : below;
    }
    return 1;
}

double sw_model_predict(const sw_model *model, sw_side side, int threads, double work)
{
    return estimate(model, side, threads, work) * correction_near(model->correction[side], size_class(work));
}

/* One slow run, from page faults or a module load, must not drive work off a device for good, since the
 * model would never be corrected there again. So a slow time counts only as far as the one before confirms
 * it, and the first that is confirmed, which still finds the caches cold, counts half. */
void sw_model_learn(sw_model *model, sw_side side, int threads, double work, double microseconds)
{
    const int size = size_class(work);
    const float ratio = (float)(fmax(microseconds, 0.01) / estimate(model, side, threads, work));
    const float before = atomic_load_explicit(&model->latest[side][size], memory_order_relaxed);
    atomic_store_explicit(&model->latest[side][size], ratio, memory_order_relaxed);
    if (before == 0 && ratio > 1)
        return;
    const float confirmed = before == 0 ? ratio : fminf(ratio, before);
    const float old = atomic_load_explicit(&model->correction[side][size], memory_order_relaxed);
    const float first = fminf(confirmed, (1 + confirmed) / 2);
    const float weight = confirmed < old ? 0.5F : 0.125F;
    atomic_store_explicit(&model->correction[side][size], old == 0 ? first : old + weight * (confirmed - old),
                          memory_order_relaxed);
}
