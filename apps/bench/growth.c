/* Programs whose time could grow faster than their steps, and whose memory could grow with them at all. */
#include "apps/bench/row.h"
#include "apps/bench/timing.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

enum {
    GROWTH = 10
};

static const double mebibyte = 1 << 20;

/* Each of `count` steps adds one to `total`. */
typedef struct program {
    bench_session *session;
    sw_runner *runner;
    sw_queue *queue;
    sw_queue *other;
    sw_array *total;
    size_t count;
    uint64_t *amounts; /* one per step */
    sw_array **arrays; /* likewise, where a program makes them */
} program;

typedef struct growth_row {
    sw_status (*prepare)(const program *run); /* optional, and not timed */
    sw_status (*run)(const program *run);
} growth_row;

SW_KERNEL(add_amount, (SW_INOUT(uint64_t, total), SW_VALUE(uint64_t, amount)), { total[i] += amount; });
SW_KERNEL(add_item, (SW_INOUT(uint64_t, total), SW_IN(uint64_t, item)), { total[i] += item[i]; });

static const uint64_t one = 1;

static sw_status add_one(const program *run, sw_queue *queue)
{
    return sw_for(queue, &add_amount, 1, SW_ARGS(run->total, &one));
}

static sw_status make_ones(const program *run)
{
    for (size_t step = 0; step < run->count; step++) {
        SW_TRY(sw_array_create(run->runner, SW_U64, 1, 8, &run->arrays[step]));
        SW_TRY(sw_fill(run->queue, run->arrays[step], &one));
    }
    return sw_queue_wait(run->queue);
}

static sw_status add_all(const program *run)
{
    for (size_t step = 0; step < run->count; step++)
        SW_TRY(sw_for(run->queue, &add_item, 1, SW_ARGS(run->total, run->arrays[step])));
    return SW_OK;
}

/* ---- Graphs: recording one, ending it and one launch ---- */

static sw_status record_and_launch(const program *run, sw_status (*record)(const program *, sw_graph *))
{
    sw_graph *graph = NULL;
    SW_TRY(bench_graph(run->session, run->queue, &graph));
    SW_TRY(record(run, graph));
    SW_TRY(sw_graph_end(graph));
    for (size_t step = 0; step < run->count; step++)
        run->amounts[step] = 1;
    return sw_graph_launch(run->queue, graph);
}

static int add_one_on_host(const sw_task_context *context)
{
    ++*(uint64_t *)context->arrays->data;
    return 0;
}

static sw_status record_callbacks(const program *run, sw_graph *graph)
{
    (void)graph;
    const sw_use use = {.array = run->total, .access = SW_READ_WRITE};
    for (size_t step = 0; step < run->count; step++)
        SW_TRY(sw_submit_callback(run->queue, add_one_on_host, NULL, &use, 1));
    return SW_OK;
}

static sw_status record_parameters(const program *run, sw_graph *graph)
{
    for (uint64_t *amount = run->amounts; amount < run->amounts + run->count; amount++) {
        SW_TRY(sw_graph_parameter(graph, amount, sizeof *amount));
        SW_TRY(sw_for(run->queue, &add_amount, 1, SW_ARGS(run->total, amount)));
    }
    return SW_OK;
}

static sw_status record_arrays(const program *run, sw_graph *graph)
{
    (void)graph;
    return add_all(run);
}

static sw_status graph_of_callbacks(const program *run)
{
    return record_and_launch(run, record_callbacks);
}

static sw_status graph_of_parameters(const program *run)
{
    return record_and_launch(run, record_parameters);
}

static sw_status graph_of_arrays(const program *run)
{
    return record_and_launch(run, record_arrays);
}

/* Another graph has the arrays in the opposite order. */
static sw_status share_ones(const program *run)
{
    sw_graph *graph = NULL;
    SW_TRY(make_ones(run));
    SW_TRY(sw_graph_begin(run->queue, &graph));
    sw_status status = SW_OK;
    for (size_t step = run->count; step-- > 0 && status == SW_OK;)
        status = sw_fill(run->queue, run->arrays[step], &one);
    if (status == SW_OK)
        status = sw_graph_end(graph);
    sw_graph_destroy(graph);
    return status;
}

/* ---- Steps that an acquire of the total keeps pending ---- */

static sw_status while_held(const program *run, sw_status (*steps)(const program *))
{
    SW_TRY(sw_array_acquire(run->total, SW_READ, &(void *){NULL}, NULL));
    const sw_status status = steps(run);
    SW_TRY(sw_array_release(run->total));
    return status;
}

static sw_status tie_queues(const program *run)
{
    sw_event *event = NULL;
    SW_TRY(sw_event_create(&event));
    sw_status status = SW_OK;
    for (size_t step = 0; step < run->count && status == SW_OK; step++) {
        sw_queue *queue = step % 2 ? run->queue : run->other;
        if ((status = sw_queue_wait_event(queue, event)) == SW_OK && (status = add_one(run, queue)) == SW_OK)
            status = sw_event_record(queue, event);
    }
    sw_event_destroy(event);
    return status;
}

static sw_status wait_beside(const program *run)
{
    SW_TRY(sw_array_create(run->runner, SW_U64, 1, 1, run->arrays));
    for (size_t step = 0; step < run->count; step++) {
        SW_TRY(add_one(run, run->queue));
        SW_TRY(sw_fill(run->other, *run->arrays, &one));
        SW_TRY(step % 2 ? sw_queue_wait(run->other)
                        : sw_array_acquire(*run->arrays, SW_READ, &(void *){NULL}, NULL));
        SW_TRY(step % 2 ? SW_OK : sw_array_release(*run->arrays));
    }
    return SW_OK;
}

static sw_status tied_queues(const program *run)
{
    return while_held(run, tie_queues);
}

static sw_status waits_beside_held_work(const program *run)
{
    return while_held(run, wait_beside);
}

static sw_status many_acquires(const program *run)
{
    size_t held = 0;
    sw_status status = SW_OK;
    while (held < run->count &&
           (status = sw_array_acquire(run->arrays[held], SW_READ_WRITE, &(void *){NULL}, NULL)) == SW_OK)
        held++;
    for (size_t step = 0; step < held; step++)
        SW_TRY(sw_array_release(run->arrays[step]));
    return status == SW_OK ? add_all(run) : status;
}

/* ---- Measuring ---- */

typedef struct cost {
    double seconds;
    double bytes; /* the most that it adds, from when all is submitted */
} cost;

static sw_status run_program(const growth_row *row, program *run, cost *total, bool *verified)
{
    bench_session *session = run->session;
    SW_TRY(bench_queue(session, PLACE_CPU, &run->queue));
    SW_TRY(bench_queue(session, PLACE_CPU, &run->other));
    SW_TRY(app_runner(session->app, &run->runner));
    SW_TRY(bench_array(session, NULL, SW_U64, 1, 1, &run->total));
    SW_TRY(sw_fill(run->queue, run->total, &(uint64_t){0}));
    SW_TRY(row->prepare ? row->prepare(run) : sw_queue_wait(run->queue));
    // Otherwise a short program would find its pages in the heap, and a long one not.
    malloc_trim(0);
    double before = 0;
    double peak = 0;
    SW_TRY(bench_memory_in_use(session, PLACE_CPU, &before));
    const double start = app_now();
    SW_TRY(row->run(run));
    SW_TRY(bench_watch_memory(session, PLACE_CPU, run->queue, &peak));
    SW_TRY(sw_queue_wait(run->queue));
    SW_TRY(sw_queue_wait(run->other));
    total->seconds = app_now() - start;
    total->bytes = fmax(peak - before, 0);
    void *data = NULL;
    SW_TRY(sw_array_acquire(run->total, SW_READ, &data, NULL));
    *verified &= *(const uint64_t *)data == run->count;
    return sw_array_release(run->total);
}

static sw_status measure(bench_session *session, const growth_row *row, size_t count, cost *total,
                         bool *verified)
{
    program run = {.session = session,
                   .count = count,
                   .amounts = calloc(count, sizeof *run.amounts),
                   .arrays = (sw_array **)calloc(count, sizeof(sw_array *))};
    const sw_status status = run.amounts && run.arrays ? run_program(row, &run, total, verified)
                                                       : app_fail(SW_ERROR_MEMORY, "out of memory");
    for (size_t step = 0; run.arrays && step < count; step++)
        sw_array_destroy(run.arrays[step]);
    const sw_status tidied = bench_tidy(session);
    free((void *)run.arrays);
    free(run.amounts);
    return status == SW_OK ? tidied : status;
}

static sw_status count_steps(bench_session *session, size_t *steps)
{
    static const size_t submissions_per_step = 100;
    static const size_t most_bytes_each = 32 << 10;
    *steps = GROWTH * (1 + session->submissions / submissions_per_step / GROWTH);
    return bench_need_host_memory(session, *steps * most_bytes_each);
}

static sw_status measure_growth(bench_session *session, const bench_point *point, bench_result *result,
                                bool of_memory)
{
    /* Far below the ten of quadratic growth. The longer program's records no longer fit the caches. */
    static const double linear = 2;
    size_t steps = 0;
    SW_TRY(count_steps(session, &steps));
    cost few = {0};
    cost many = {0};
    bool verified = true;
    SW_TRY(measure(session, point->row->details, steps / GROWTH, &few, &verified));
    SW_TRY(measure(session, point->row->details, steps, &many, &verified));
    *result = (bench_result){
        .unit = of_memory ? "B" : "us",
        .value = (of_memory ? many.bytes : many.seconds * 1e6) / (double)steps,
        .is_cost = true,
        .verified = verified,
        .comparisons = {
            {"at a tenth", (of_memory ? few.bytes : few.seconds * 1e6) * GROWTH / (double)steps, linear}}};
    return SW_OK;
}

static sw_status measure_time(bench_session *session, const bench_point *point, bench_result *result)
{
    return measure_growth(session, point, result, false);
}

static sw_status measure_memory(bench_session *session, const bench_point *point, bench_result *result)
{
    return measure_growth(session, point, result, true);
}

static sw_status measure_memory_each(bench_session *session, const bench_point *point, bench_result *result)
{
    static const double allowed = 4096;
    size_t steps = 0;
    SW_TRY(count_steps(session, &steps));
    cost total = {0};
    *result = (bench_result){
        .unit = "B", .is_cost = true, .verified = true, .comparisons = {{"4 KiB", allowed, 1}}};
    SW_TRY(measure(session, point->row->details, steps, &total, &result->verified));
    result->value = total.bytes / (double)steps;
    return SW_OK;
}

static sw_status small_arrays(const program *run)
{
    SW_TRY(make_ones(run));
    for (size_t step = 0; step < run->count; step++)
        SW_TRY(sw_for(run->queue, &add_item, 1, SW_ARGS(run->total, *run->arrays)));
    return sw_queue_wait(run->queue);
}

static sw_status use_temporaries(const program *run)
{
    static const size_t items = 4 << 20;
    for (size_t step = 0; step < run->count; step++) {
        sw_array *temporary = NULL;
        SW_TRY(sw_array_create(run->runner, SW_U64, 1, items, &temporary));
        sw_status status = sw_fill(run->queue, temporary, &one);
        if (status == SW_OK)
            status = sw_for(run->queue, &add_item, 1, SW_ARGS(run->total, temporary));
        SW_TRY(sw_array_destroy(temporary));
        SW_TRY(status);
    }
    return SW_OK;
}

static sw_status measure_temporaries(bench_session *session, const bench_point *point, bench_result *result)
{
    static const double allowed = 256 + 3 * 32;
    static const size_t submissions_per_step = 25000;
    cost total = {0};
    *result = (bench_result){
        .unit = "MiB", .is_cost = true, .verified = true, .comparisons = {{"256 MiB and three", allowed, 1}}};
    SW_TRY(measure(session, point->row->details, 1 + session->submissions / submissions_per_step, &total,
                   &result->verified));
    result->value = total.bytes / mebibyte;
    return SW_OK;
}

#define ROW(name, measure, ...)                                                                              \
    {                                                                                                        \
        name, ON_CPU, measure, &(const growth_row){__VA_ARGS__}, NULL, true                                  \
    }

const bench_row bench_growth_rows[] = {
    ROW("scale/events/time", measure_time, .run = tied_queues),
    ROW("scale/events/memory", measure_memory, .run = tied_queues),
    ROW("scale/acquires", measure_time, make_ones, many_acquires),
    ROW("scale/waits", measure_time, .run = waits_beside_held_work),
    ROW("scale/graph/callbacks", measure_time, .run = graph_of_callbacks),
    ROW("scale/graph/parameters", measure_time, .run = graph_of_parameters),
    ROW("scale/graph/shared-arrays", measure_time, share_ones, graph_of_arrays),
    ROW("memory/small-arrays", measure_memory_each, .run = small_arrays),
    ROW("memory/temporaries", measure_temporaries, .run = use_temporaries),
    {0},
};
