/* Floating-point sums scattered onto few indexes, in the order of a plain loop and in any. */
#include "apps/bench/row.h"
#include "apps/bench/timing.h"

#include <math.h>
#include <stdlib.h>

typedef struct sum_case {
    size_t indexes;
    double mean; /* of the addends, which spread over a length of 1 */
} sum_case;

typedef struct trial {
    sw_queue *queue;
    sw_array *sums;
    sw_array *addends;
    sw_array *indexes;
    sw_reduction reduction;
} trial;

enum {
    MOST_INDEXES = 4096
};

static const double giga = 1e9;
/* Of the number of addends: how far a sum in another order may lie from the plain loop's. */
static const double tolerance = 1e-9;

static sw_status submit(const void *context)
{
    const trial *run = context;
    SW_TRY(sw_fill(run->queue, run->sums, &(double){0}));
    return sw_scatter_combine(run->queue, run->sums, run->addends, run->indexes, run->reduction);
}

static sw_status wait_for_queue(const void *context)
{
    return sw_queue_wait(((const trial *)context)->queue);
}

/* Writes the inputs, and gives the plain loop's sums and its time. */
static sw_status prepare(const trial *run, const sum_case *problem, double *sums, double *seconds)
{
    double *addends = NULL;
    int32_t *indexes = NULL;
    size_t count = 0;
    SW_TRY(sw_array_acquire(run->addends, SW_WRITE, (void **)&addends, &count));
    const sw_status status = sw_array_acquire(run->indexes, SW_WRITE, (void **)&indexes, NULL);
    if (status == SW_OK) {
        unsigned short seed[3] = {1, 2, 3};
        for (size_t i = 0; i < count; i++) {
            addends[i] = (erand48(seed) - 0.5) / 3 * 3 + problem->mean; // the division fills the low bits
            indexes[i] = (int32_t)(erand48(seed) * (double)problem->indexes);
        }
        const double start = app_now();
        for (size_t i = 0; i < count; i++)
            sums[indexes[i]] += addends[i];
        *seconds = app_now() - start;
        SW_TRY(sw_array_release(run->indexes));
    }
    SW_TRY(sw_array_release(run->addends));
    return status;
}

static sw_status measure(bench_session *session, const bench_point *point, bench_result *result)
{
    const sum_case *problem = point->row->details;
    const size_t count = point->size / sizeof(double);
    trial run = {0};
    SW_TRY(bench_need_host_memory(session, 2 * point->size));
    SW_TRY(bench_queue(session, point->place, &run.queue));
    SW_TRY(bench_array(session, NULL, SW_F64, 1, problem->indexes, &run.sums));
    SW_TRY(bench_array(session, NULL, SW_F64, 1, count, &run.addends));
    SW_TRY(bench_array(session, NULL, SW_I32, 1, count, &run.indexes));
    double expected[MOST_INDEXES] = {0};
    double plain = 0;
    SW_TRY(prepare(&run, problem, expected, &plain));

    double seconds[2];
    bench_trial timed[2];
    bool verified = true;
    for (int fast = 0; fast < 2; fast++) {
        run.reduction = fast ? SW_SUM_FAST : SW_SUM;
        timed[fast] = (bench_trial){.submit = submit, .wait = wait_for_queue, .context = &run};
        SW_TRY(bench_time(session, &timed[fast], &seconds[fast]));
        double sums[MOST_INDEXES];
        SW_TRY(sw_array_read(run.sums, 0, problem->indexes, sums));
        for (size_t at = 0; at < problem->indexes; at++)
            verified &= fabs(sums[at] - expected[at]) <= (fast ? tolerance * (double)count : 0);
    }
    const double work = (double)count * (sizeof(double) + sizeof(int32_t)) / giga;
    *result = (bench_result){
        .unit = "GB/s",
        .value = work / seconds[0],
        .verified = verified,
        .repeats = timed[0].repeats,
        .comparisons = {{"SW_SUM_FAST", work / seconds[1], 0}, {"one CPU thread's loop", work / plain, 0}}};
    return SW_OK;
}

static const size_t sizes[] = {128 << 20, 0};

#define ROW(name, indexes, mean)                                                                             \
    {                                                                                                        \
        "scatter-sum/" name, ON_EACH, measure, &(const sum_case){indexes, mean}, sizes, false                \
    }

const bench_row bench_scatter_sum_rows[] = {
    ROW("1/positive", 1, 0.5),
    ROW("1/mixed-signs", 1, 0),
    ROW("16/positive", 16, 0.5),
    ROW("16/mixed-signs", 16, 0),
    ROW("128/positive", 128, 0.5),
    ROW("4096/positive", MOST_INDEXES, 0.5),
    {0},
};
