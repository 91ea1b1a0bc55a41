/* Independent pipelines from pinned host memory to the GPU and back, together and one after another. */
#include "apps/bench/row.h"
#include "apps/bench/timing.h"

#include <string.h>

enum {
    PIPELINES = 16
};

static const double milli = 1e-3;

typedef struct trial {
    bench_session *session;
    size_t bytes; /* of each pipeline's input */
    char *inputs;
    char *outputs;
    sw_array *in[PIPELINES];
    sw_array *out[PIPELINES];
    sw_queue *queue;
    bool in_sequence;
    uint64_t rounds;
} trial;

/* Leaves the host with the only valid copy, and changes it, so that every round must cross the bus. */
static sw_status renew_input(const trial *run, sw_array *array)
{
    void *data = NULL;
    SW_TRY(sw_array_acquire(array, SW_READ_WRITE, &data, NULL));
    memcpy(data, &run->rounds, sizeof run->rounds);
    return sw_array_release(array);
}

static sw_status run_round(void *context, double *seconds)
{
    trial *run = context;
    run->rounds++;
    for (int i = 0; i < PIPELINES; i++)
        SW_TRY(renew_input(run, run->in[i]));
    const double start = app_now();
    for (int i = 0; i < PIPELINES; i++) {
        SW_TRY(sw_copy(run->queue, run->out[i], run->in[i]));
        SW_TRY(sw_prefetch(run->queue, run->out[i], SW_HOST));
        if (run->in_sequence)
            SW_TRY(sw_queue_wait(run->queue));
    }
    SW_TRY(sw_queue_wait(run->queue));
    *seconds = app_now() - start;
    return SW_OK;
}

static sw_status run_plain_round(void *context, double *seconds)
{
    const trial *run = context;
    const bench_side *gpu = run->session->sides[PLACE_GPU];
    void *in = NULL;
    void *out = NULL;
    SW_TRY(bench_output(run->session, PLACE_GPU, SLOT_DST, run->bytes, &in));
    SW_TRY(bench_output(run->session, PLACE_GPU, SLOT_SECOND_DST, run->bytes, &out));
    SW_TRY(bench_check(gpu->finish()));
    const double start = app_now();
    for (size_t i = 0; i < PIPELINES; i++) {
        void *const stages[] = {run->inputs + i * run->bytes, in, out, run->outputs + i * run->bytes};
        for (size_t stage = 1; stage < APP_COUNT_OF(stages); stage++)
            gpu->peer(JOB_COPY).run(&(bench_problem){
                .dst = stages[stage], .src = stages[stage - 1], .count = run->bytes, .item_size = 1});
    }
    SW_TRY(bench_check(gpu->finish()));
    *seconds = app_now() - start;
    return SW_OK;
}

static sw_status compare(trial *run, bench_result *result)
{
    bench_session *session = run->session;
    const size_t words = PIPELINES * run->bytes / sizeof(uint64_t);
    bench_cpu.generate(&(bench_recipe){.input = INPUT_BITS, .count = words}, run->inputs);
    double plain = 0;
    SW_TRY(bench_median(session, run_plain_round, run, &plain));
    bench_cpu.generate(&(bench_recipe){.input = INPUT_FLAGS, .count = words}, run->outputs);
    SW_TRY(bench_check(bench_cpu.yield()));

    SW_TRY(bench_queue(session, PLACE_GPU, &run->queue));
    for (size_t i = 0; i < PIPELINES; i++) {
        SW_TRY(bench_array(session, run->inputs + i * run->bytes, SW_U8, 1, run->bytes, &run->in[i]));
        SW_TRY(bench_array(session, run->outputs + i * run->bytes, SW_U8, 1, run->bytes, &run->out[i]));
    }
    double in_sequence = 0;
    double together = 0;
    run->in_sequence = true;
    SW_TRY(run_round(run, &in_sequence));
    SW_TRY(bench_median(session, run_round, run, &in_sequence));
    run->in_sequence = false;
    SW_TRY(bench_median(session, run_round, run, &together));
    SW_TRY(bench_tidy(session));

    const uint64_t sent = bench_cpu.checksum(&(bench_span){run->inputs, words, sizeof(uint64_t), false});
    *result = (bench_result){
        .unit = "ms",
        .value = together / milli,
        .is_cost = true,
        .verified = sent == bench_cpu.checksum(&(bench_span){run->outputs, words, sizeof(uint64_t), false}),
        .comparisons = {{"in sequence", in_sequence / milli, 0.65}, {"one CUDA stream", plain / milli, 0}}};
    return SW_OK;
}

static sw_status measure(bench_session *session, const bench_point *point, bench_result *result)
{
    trial run = {.session = session, .bytes = point->size / PIPELINES / sizeof(uint64_t) * sizeof(uint64_t)};
    SW_TRY(bench_need_host_memory(session, 2 * point->size));
    void *pinned = NULL;
    if (sw_memory_allocate(SW_MEMORY_PINNED, session->device, 2 * run.bytes * PIPELINES, &pinned) != SW_OK)
        return bench_skip(session, "too little pinned memory");
    run.inputs = pinned;
    run.outputs = run.inputs + run.bytes * PIPELINES;
    const sw_status status = compare(&run, result);
    SW_TRY(bench_tidy(session));
    SW_TRY(sw_memory_free(pinned));
    return status;
}

static const size_t sizes[] = {256 << 20, 0};

const bench_row bench_pipeline_rows[] = {
    {"overlap/16-pipelines", ON_GPU, measure, NULL, sizes, false},
    {0},
};
