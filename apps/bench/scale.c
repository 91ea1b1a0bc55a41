/* How time and memory grow with the size of the arrays and with the number of operations. */
#include "apps/bench/row.h"
#include "apps/bench/timing.h"

#include <malloc.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

enum {
    GROWTH = 10,
    SMALL_BYTES = 1024,
    SUBMISSIONS_PER_WAIT = 1000,
    IRREGULAR_ARRAYS = 8
};

static const double mebibyte = 1 << 20;
static const double micro = 1e-6;
static const double giga = 1e9;
/* What "linear" allows of the cost per unit, at ten times as many units. */
static const double linear = 1.15;

sw_status bench_memory_in_use(const bench_session *session, bench_place place, double *bytes)
{
    if (place == PLACE_GPU) {
        size_t free_bytes = 0;
        size_t total = 0;
        SW_TRY(sw_device_memory(session->device, &free_bytes, &total));
        *bytes = (double)(total - free_bytes);
        return SW_OK;
    }
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const bool read = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    char *resident = NULL;
    if (!read || strtod(line, &resident) <= 0)
        return app_fail(SW_ERROR_IO, "cannot read /proc/self/statm");
    *bytes = strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE);
    return SW_OK;
}

/* A fill, a copy and a filter, out of place on one pair of arrays. */
typedef struct trial {
    bench_session *session;
    bench_place place;
    bench_problem problem;
    sw_queue *queue;
    sw_array *dst, *src;
} trial;

static sw_status prepare(trial *run, size_t size)
{
    bench_session *session = run->session;
    bench_problem *problem = &run->problem;
    *problem = (bench_problem){
        .count = size / sizeof(double), .item_size = sizeof(double), .scalar = SW_F64, .value.f64 = 0.5};
    if (!session->sides[run->place]->peer(JOB_FILTER).run)
        return bench_skip(session, "this build has no CUB and Thrust");
    SW_TRY(bench_data(session, run->place, SLOT_SRC, INPUT_FRACTIONS, size, &problem->src));
    SW_TRY(bench_output(session, run->place, SLOT_DST, size, &problem->dst));
    SW_TRY(bench_check(session->sides[run->place]->yield()));
    SW_TRY(bench_queue(session, run->place, &run->queue));
    SW_TRY(bench_array(session, problem->dst, SW_F64, 1, problem->count, &run->dst));
    return bench_array(session, problem->src, SW_F64, 1, problem->count, &run->src);
}

static sw_status submit_three(const void *context)
{
    const trial *run = context;
    SW_TRY(sw_copy(run->queue, run->dst, run->src));
    SW_TRY(sw_fill(run->queue, run->dst, &run->problem.value));
    return sw_filter(run->queue, run->dst, run->src, sw_where(run->src, SW_LT, &run->problem.value));
}

static sw_status wait_for_three(const void *context)
{
    return sw_queue_wait(((const trial *)context)->queue);
}

static sw_status check_filter(const trial *run, bool *verified)
{
    const bench_side *side = run->session->sides[run->place];
    bench_span kept = {.data = run->problem.dst, .scalar_size = sizeof(double)};
    size_t length = 0;
    SW_TRY(sw_array_length(run->dst, &length));
    SW_TRY(bench_tidy(run->session));
    kept.count = length;
    const uint64_t sum = side->checksum(&kept);
    side->peer(JOB_FILTER).run(&run->problem);
    SW_TRY(bench_check(side->finish()));
    *verified &= side->kept() == length && side->checksum(&kept) == sum;
    return SW_OK;
}

sw_status bench_watch_memory(const bench_session *session, bench_place place, sw_queue *queue, double *peak)
{
    static const struct timespec interval = {.tv_nsec = 200000};
    sw_event *end = NULL;
    SW_TRY(sw_event_create(&end));
    sw_status status = sw_event_record(queue, end);
    for (bool ended = false; !ended && status == SW_OK;) {
        double now = 0;
        status = sw_event_query(end, &ended);
        if (status == SW_OK)
            status = bench_memory_in_use(session, place, &now);
        *peak = fmax(*peak, now);
        nanosleep(&interval, NULL);
    }
    sw_event_destroy(end);
    return status;
}

static sw_status measure_overhead(bench_session *session, const bench_point *point, bench_result *result)
{
    static const double share = 0.02;
    static const double constant = 64 << 20;
    trial run = {.session = session, .place = point->place};
    // A new runner has no memory cached, and a small run loads the kernels.
    SW_TRY(bench_stop_runner(session));
    SW_TRY(prepare(&run, SMALL_BYTES));
    SW_TRY(submit_three(&run));
    SW_TRY(bench_tidy(session));

    SW_TRY(prepare(&run, point->size));
    malloc_trim(0);
    double before = 0;
    SW_TRY(bench_memory_in_use(session, run.place, &before));
    double peak = before;
    SW_TRY(submit_three(&run));
    SW_TRY(bench_watch_memory(session, run.place, run.queue, &peak));
    const double allowed = share * 2 * (double)point->size + constant;
    *result = (bench_result){.unit = "MiB",
                             .value = (peak - before) / mebibyte,
                             .is_cost = true,
                             .verified = true,
                             .comparisons = {{"2% and 64 MiB", allowed / mebibyte, 1}}};
    return check_filter(&run, &result->verified);
}

static sw_status time_per_gigabyte(trial *run, size_t size, double *milliseconds, bool *verified)
{
    double seconds = 0;
    SW_TRY(prepare(run, size));
    SW_TRY(bench_time(run->session, &(bench_trial){submit_three, wait_for_three, run, 0}, &seconds));
    *milliseconds = seconds * 1e3 * giga / (double)size;
    return check_filter(run, verified);
}

static sw_status measure_size(bench_session *session, const bench_point *point, bench_result *result)
{
    trial run = {.session = session, .place = point->place};
    *result = (bench_result){
        .unit = "ms/GB", .is_cost = true, .verified = true, .comparisons = {{"at a tenth", 0, linear}}};
    SW_TRY(time_per_gigabyte(&run, point->size, &result->value, &result->verified));
    return time_per_gigabyte(&run, point->size / GROWTH, &result->comparisons->value, &result->verified);
}

/* Fills of one item, each with its own number, so that the last shows in its array. Several arrays are taken
 * in an order that never repeats. */
typedef struct counter {
    sw_queue *queue;
    size_t array_count;
    sw_array *arrays[IRREGULAR_ARRAYS];
    uint64_t latest[IRREGULAR_ARRAYS];
    uint64_t submitted;
} counter;

static sw_status open_counter(bench_session *session, bench_place place, size_t array_count, counter *fills)
{
    *fills = (counter){.array_count = array_count};
    SW_TRY(bench_queue(session, place, &fills->queue));
    for (size_t k = 0; k < array_count; k++)
        SW_TRY(bench_array(session, NULL, SW_U64, 1, 1, &fills->arrays[k]));
    return SW_OK;
}

static sw_status count_to(counter *fills, uint64_t total, bool waits)
{
    while (fills->submitted < total) {
        const size_t k = bench_mix(fills->submitted) % fills->array_count;
        fills->latest[k] = ++fills->submitted;
        SW_TRY(sw_fill(fills->queue, fills->arrays[k], &fills->submitted));
        if (waits && fills->submitted % SUBMISSIONS_PER_WAIT == 0) {
            SW_TRY(sw_queue_wait(fills->queue));
            app_progress("submissions", fills->submitted, total);
        }
    }
    return SW_OK;
}

static sw_status check_counter(const counter *fills, bool *verified)
{
    for (size_t k = 0; k < fills->array_count; k++) {
        uint64_t found = 0;
        SW_TRY(sw_array_read(fills->arrays[k], 0, 1, &found));
        *verified &= found == fills->latest[k];
    }
    return SW_OK;
}

/* Work on a GPU takes memory on both sides. */
static sw_status memory_for(const bench_session *session, bench_place place, double *bytes)
{
    double on_gpu = 0;
    if (place == PLACE_GPU)
        SW_TRY(bench_memory_in_use(session, PLACE_GPU, &on_gpu));
    SW_TRY(bench_memory_in_use(session, PLACE_CPU, bytes));
    *bytes += on_gpu;
    return SW_OK;
}

typedef struct submission_pattern {
    size_t array_count;
    bool waits;
} submission_pattern;

static sw_status measure_submissions(bench_session *session, const bench_point *point, bench_result *result)
{
    static const double allowed_mebibytes = 4;
    const submission_pattern *pattern = point->row->details;
    counter fills;
    double early = 0;
    double late = 0;
    SW_TRY(open_counter(session, point->place, pattern->array_count, &fills));
    malloc_trim(0);
    SW_TRY(count_to(&fills, session->submissions / GROWTH, pattern->waits));
    SW_TRY(memory_for(session, point->place, &early));
    SW_TRY(count_to(&fills, session->submissions, pattern->waits));
    SW_TRY(memory_for(session, point->place, &late));
    *result = (bench_result){.unit = "MiB",
                             .value = fmax(late - early, 0) / mebibyte,
                             .is_cost = true,
                             .verified = true,
                             .comparisons = {{"flat, within", allowed_mebibytes, 1}}};
    return check_counter(&fills, &result->verified);
}

/* An acquire keeps every fill pending until all have been submitted. */
static sw_status hold_pending(bench_session *session, size_t count, bench_pending *cost, bool *verified)
{
    counter fills;
    void *data = NULL;
    double before = 0;
    double held = 0;
    SW_TRY(open_counter(session, PLACE_CPU, 1, &fills));
    malloc_trim(0);
    SW_TRY(bench_memory_in_use(session, PLACE_CPU, &before));
    const double start = app_now();
    SW_TRY(sw_array_acquire(fills.arrays[0], SW_WRITE, &data, NULL));
    sw_status status = count_to(&fills, count, false);
    if (status == SW_OK)
        status = bench_memory_in_use(session, PLACE_CPU, &held);
    SW_TRY(sw_array_release(fills.arrays[0]));
    SW_TRY(status);
    SW_TRY(sw_queue_wait(fills.queue));
    *cost = (bench_pending){(app_now() - start) / micro / (double)count, (held - before) / (double)count};
    SW_TRY(check_counter(&fills, verified));
    return bench_tidy(session);
}

static sw_status measure_pending(bench_session *session, const bench_point *point, bench_result *result)
{
    static const size_t most_bytes_each = 4096;
    const size_t count = session->submissions / GROWTH;
    bench_pending *costs = session->pending;
    if (costs[1].microseconds <= 0) {
        SW_TRY(bench_need_host_memory(session, count * most_bytes_each));
        session->pending_verified = true;
        SW_TRY(hold_pending(session, count / GROWTH, &costs[0], &session->pending_verified));
        SW_TRY(hold_pending(session, count, &costs[1], &session->pending_verified));
    }
    const bool of_memory = *(const bool *)point->row->details;
    *result = (bench_result){
        .unit = of_memory ? "B" : "us",
        .value = of_memory ? costs[1].bytes : costs[1].microseconds,
        .is_cost = true,
        .verified = session->pending_verified,
        .comparisons = {{"at a tenth", of_memory ? costs[0].bytes : costs[0].microseconds, linear}}};
    return SW_OK;
}

static const size_t largest_size[] = {(size_t)GROWTH << 30, 0};
static const size_t both_sizes[] = {(size_t)1 << 30, (size_t)GROWTH << 30, 0};

const bench_row bench_scale_rows[] = {
    {"scale/submissions/repeating", ON_EACH, measure_submissions, &(const submission_pattern){1, true}, NULL,
     true},
    {"scale/submissions/irregular", ON_EACH, measure_submissions,
     &(const submission_pattern){IRREGULAR_ARRAYS, true}, NULL, true},
    {"scale/submissions/unwaited", ON_EACH, measure_submissions, &(const submission_pattern){1, false}, NULL,
     true},
    {"scale/pending/time", ON_CPU, measure_pending, &(const bool){false}, NULL, true},
    {"scale/pending/memory", ON_CPU, measure_pending, &(const bool){true}, NULL, true},
    {"memory/beyond-arrays", ON_EACH, measure_overhead, NULL, both_sizes, false},
    {"scale/size", ON_EACH, measure_size, NULL, largest_size, false},
    {0},
};
