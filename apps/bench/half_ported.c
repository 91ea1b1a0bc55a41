/* An OpenMP program of which two loops have been ported, against the same program before. It steps a damped
 * string. Its own loops are ordinary ones, with the threads and the binding that the environment gives. */
#include "apps/bench/row.h"
#include "apps/bench/timing.h"

#include <math.h>

enum {
    WARM_UP_STEPS = 2,
    FEWEST_STEPS = 8,
    MOST_STEPS = 200,
    ITEMS_IN_ROUND = 1 << 25
};

#define TIME_STEP 0.25
#define DAMPING 0.999

// clang-format off
SW_KERNEL(integrate, (SW_INOUT(double, y), SW_IN(double, rate)), { y[i] += TIME_STEP * rate[i]; });
// clang-format on

typedef struct field {
    double *items;
    sw_array *array; /* wraps them, in the ported program */
} field;

typedef struct program {
    size_t count;
    field position, velocity, force;
    sw_queue *queue; /* NULL before the port */
} program;

static void pluck(const program *p)
{
    const size_t count = p->count;
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        bench_generate_at(&(bench_recipe){.input = INPUT_FRACTIONS}, p->position.items, i);
        p->velocity.items[i] = p->force.items[i] = 0;
    }
}

static void find_forces(double *force, const double *position, size_t count)
{
#pragma omp parallel for simd
    for (size_t i = 1; i < count - 1; i++)
        force[i] = position[i - 1] - 2 * position[i] + position[i + 1];
}

static void damp(double *velocity, size_t count)
{
#pragma omp parallel for simd
    for (size_t i = 0; i < count; i++)
        velocity[i] *= DAMPING;
}

static void integrate_with_openmp(double *y, const double *rate, size_t count)
{
#pragma omp parallel for simd
    for (size_t i = 0; i < count; i++)
        y[i] += TIME_STEP * rate[i];
}

static sw_status advance(const program *p, const field *y, const field *rate)
{
    if (!p->queue) {
        integrate_with_openmp(y->items, rate->items, p->count);
        return SW_OK;
    }
    SW_TRY(sw_for(p->queue, &integrate, p->count, SW_ARGS(y->array, rate->array)));
    return sw_queue_wait(p->queue);
}

static sw_status take_steps(const program *p, int steps)
{
    for (int step = 0; step < steps; step++) {
        find_forces(p->force.items, p->position.items, p->count);
        SW_TRY(advance(p, &p->velocity, &p->force));
        damp(p->velocity.items, p->count);
        SW_TRY(advance(p, &p->position, &p->velocity));
    }
    return SW_OK;
}

static int steps_in_round(const program *p)
{
    return (int)fmax(FEWEST_STEPS, fmin(MOST_STEPS, ITEMS_IN_ROUND / (double)p->count));
}

/* Every round starts afresh, so that all end with the same string. */
static sw_status run_round(void *context, double seconds[BENCH_MOST_RIVALS])
{
    const program *p = context;
    const int steps = steps_in_round(p);
    pluck(p);
    SW_TRY(take_steps(p, WARM_UP_STEPS));
    const double start = app_now();
    SW_TRY(take_steps(p, steps));
    seconds[0] = (app_now() - start) / steps;
    return SW_OK;
}

static sw_status add_field(bench_session *session, const program *p, bench_slot slot, field *added)
{
    void *data = NULL;
    SW_TRY(bench_output(session, PLACE_CPU, slot, p->count * sizeof(double), &data));
    added->items = data;
    if (!p->queue)
        return SW_OK;
    SW_TRY(bench_array(session, data, SW_F64, 1, p->count, &added->array));
    return sw_array_set_resident(added->array, false);
}

static sw_status time_program(bench_session *session, program *p, double *microseconds, uint64_t *checksum)
{
    double seconds[BENCH_MOST_RIVALS] = {0};
    SW_TRY(add_field(session, p, SLOT_DST, &p->position));
    SW_TRY(add_field(session, p, SLOT_SECOND_DST, &p->velocity));
    SW_TRY(add_field(session, p, SLOT_SRC, &p->force));
    SW_TRY(bench_check(bench_cpu.yield()));
    SW_TRY(bench_passes(run_round, p, seconds));
    *microseconds = 1e6 * seconds[0];
    *checksum = bench_cpu.checksum(&(bench_span){p->position.items, p->count, sizeof(double), false});
    return bench_check(bench_cpu.yield());
}

static sw_status measure(bench_session *session, const bench_point *point, bench_result *result)
{
    program p = {.count = point->size / sizeof(double)};
    uint64_t before = 0;
    uint64_t after = 0;
    *result = (bench_result){
        .unit = "us", .is_cost = true, .repeats = steps_in_round(&p), .comparisons = {{"unported", 0, 1.15}}};
    // OpenMP spins less once the process has more threads than cores, so even an idle team could slow it.
    SW_TRY(bench_stop_runner(session));
    SW_TRY(time_program(session, &p, &result->comparisons->value, &before));
    SW_TRY(bench_queue(session, PLACE_CPU, &p.queue));
    SW_TRY(time_program(session, &p, &result->value, &after));
    result->verified = after == before;
    return SW_OK;
}

static const size_t sizes[] = {64 << 10, 2 << 20, 32 << 20, 0};

const bench_row bench_half_ported_rows[] = {
    {"half-ported", ON_CPU, measure, NULL, sizes, false},
    {0},
};
