/* Starweave and its baselines work on the same memory. Each starts from a poisoned destination, and must
 * leave the checksum that the side's peer left. */
#include "apps/bench/throughput.h"

#include "apps/bench/timing.h"

#include <string.h>

enum {
    /* Items in each of several arrays are a multiple of this, so that each starts on a cache line. */
    PART_MULTIPLE = 32
};

static const double giga = 1e9;

typedef struct trial {
    bench_session *session;
    const bench_case *details;
    bench_job job;
    bench_place place;
    const bench_side *side;
    size_t size;
    size_t capacity; /* items in the largest array */
    bench_problem problem;
    void *pairs;
    size_t kept;
    uint64_t expected;
    bool verified;
} trial;

static size_t scalar_size(const trial *run)
{
    return sw_scalar_size(run->problem.scalar);
}

static bool has_second_dst(const trial *run)
{
    return run->job == JOB_PARTITION || run->job == JOB_SORT_PAIRS;
}

static bool has_two_operands(const trial *run)
{
    return run->job == JOB_TRIAD || run->job == JOB_DOT;
}

static bench_input data_input(const trial *run)
{
    if (run->problem.scalar != SW_F64 || run->job <= JOB_SCATTER)
        return INPUT_BITS;
    return run->job == JOB_SCAN || run->job == JOB_REDUCE || run->job == JOB_DOT ? INPUT_WHOLES
                                                                                 : INPUT_FRACTIONS;
}

static void choose_value(trial *run)
{
    bench_value *value = &run->problem.value;
    const double kept = run->details->kept;
    if (run->job == JOB_FILL) {
        for (size_t i = 0; i < sizeof value->bytes; i++)
            value->bytes[i] = (unsigned char)bench_mix(i);
    } else if (run->problem.scalar == SW_F64) {
        value->f64 = kept;
    } else if (run->problem.scalar == SW_I32) {
        value->i32 = (int32_t)(INT32_MIN + kept * UINT32_MAX);
    } else {
        value->u8 = (uint8_t)(kept * (UINT8_MAX + 1));
    }
}

static sw_status choose_counts(trial *run)
{
    const size_t multiple = run->details->in_parts  ? (size_t)BENCH_PARTS * PART_MULTIPLE
                            : run->job == JOB_TRIAD ? 2
                                                    : 1;
    run->capacity = run->size / run->problem.item_size / multiple * multiple;
    run->problem.count = run->details->indexes == INPUT_GAPS ? run->capacity / 2 : run->capacity;
    if (run->problem.count == 0)
        return bench_skip(run->session, "too small for this row's items");
    const bool counts_in_32_bits =
        run->details->indexes || (run->job >= JOB_PARTITION && run->job < JOB_LOOP);
    if (counts_in_32_bits && run->capacity > INT32_MAX)
        return bench_skip(run->session, "too large for the baseline's 32-bit counts");
    return SW_OK;
}

static sw_status make_inputs(trial *run)
{
    bench_problem *problem = &run->problem;
    bench_session *session = run->session;
    SW_TRY(bench_data(session, run->place, SLOT_SRC, data_input(run), run->size, &problem->src));
    if (run->details->unaligned)
        problem->src = (char *)problem->src + 2 * scalar_size(run);
    if (run->job == JOB_FILTER_FLAGGED)
        return bench_data(session, run->place, SLOT_SECOND_SRC, INPUT_FLAGS, problem->count,
                          &problem->second_src);
    if (has_two_operands(run))
        return bench_data(session, run->place, SLOT_SECOND_SRC, INPUT_DIGITS, run->size,
                          &problem->second_src);
    if (!run->details->indexes)
        return SW_OK;
    bench_recipe recipe = {.input = run->details->indexes, .count = problem->count};
    SW_TRY(bench_indexes(session, run->place, SLOT_SECOND_SRC, recipe, &problem->second_src));
    recipe.slice = run->capacity / BENCH_PARTS;
    return run->details->in_parts ? bench_indexes(session, run->place, SLOT_PAIRS, recipe, &run->pairs)
                                  : SW_OK;
}

static sw_status poison_outputs(trial *run)
{
    bench_problem *problem = &run->problem;
    SW_TRY(bench_output(run->session, run->place, SLOT_DST, run->size, &problem->dst));
    if (run->details->unaligned)
        problem->dst = (char *)problem->dst + scalar_size(run);
    if (has_second_dst(run))
        SW_TRY(bench_output(run->session, run->place, SLOT_SECOND_DST, run->size, &problem->second_dst));
    return bench_check(run->side->finish());
}

static size_t items_written(const trial *run, size_t kept)
{
    const bench_yield yield = run->details->operation->yield;
    return yield == YIELDS_KEPT ? kept : yield == YIELDS_ONE ? 1 : run->problem.count;
}

/* The bytes that must move: items read, items written, indexes and flags. */
static double traffic(const trial *run, bool in_parts)
{
    const size_t count = run->problem.count;
    const size_t read = run->job == JOB_FILL ? 0 : has_two_operands(run) ? 2 * count : count;
    const size_t written = run->job == JOB_PARTITION ? count : items_written(run, run->kept);
    const size_t beside = run->job == JOB_FILTER_FLAGGED ? 1
                          : run->job == JOB_SORT_PAIRS   ? 2 * sizeof(int32_t)
                          : run->details->indexes        ? sizeof(int32_t) * (in_parts ? 2 : 1)
                                                         : 0;
    return (double)((read + written) * run->problem.item_size + count * beside);
}

static uint64_t sum_items(const trial *run, const void *data, size_t items, bool reversed)
{
    const size_t size = scalar_size(run);
    return run->side->checksum(&(bench_span){data, items * run->problem.item_size / size, size, reversed});
}

static uint64_t sum_result(const trial *run, size_t kept, bool by_peer)
{
    const bench_problem *problem = &run->problem;
    const size_t items =
        run->details->operation->yield == YIELDS_ALL ? run->capacity : items_written(run, kept);
    const uint64_t sum = sum_items(run, problem->dst, items, false) + items;
    if (!has_second_dst(run))
        return sum;
    const size_t others = run->job == JOB_PARTITION ? problem->count - kept : problem->count;
    const bool behind = run->job == JOB_PARTITION && by_peer && run->side->partitions_in_one;
    const void *rest = behind ? (char *)problem->dst + kept * problem->item_size : problem->second_dst;
    return bench_mix(sum) + sum_items(run, rest, others, behind);
}

typedef struct peer_call {
    const bench_side *side;
    bench_peer peer;
    const bench_problem *problem;
} peer_call;

static sw_status start_peer(const void *context)
{
    const peer_call *call = context;
    call->peer.run(call->problem);
    return SW_OK;
}

static sw_status finish_peer(const void *context)
{
    return bench_check(((const peer_call *)context)->side->finish());
}

static sw_status time_peer(const trial *run, bench_job job, const bench_problem *problem, double *seconds)
{
    const peer_call call = {run->side, run->side->peer(job), problem};
    return bench_time(run->session, &(bench_trial){start_peer, finish_peer, &call, 0}, seconds);
}

/* The side's plain copy or memset, on aligned memory. Each row times its own, since a shared host's bandwidth
 * changes by a third within a minute. */
static sw_status measure_roof(const trial *run, bench_job job, bench_comparison *comparison)
{
    const bench_buffer *buffers = run->session->buffers[run->place];
    const bench_problem bytes = {
        .dst = buffers[SLOT_DST].data, .src = buffers[SLOT_SRC].data, .count = run->size, .item_size = 1};
    double seconds = 0;
    SW_TRY(time_peer(run, job, &bytes, &seconds));
    comparison->baseline = run->side->peer(job).name;
    comparison->value = (job == JOB_COPY ? 2 : 1) * (double)run->size / seconds / giga;
    return SW_OK;
}

static sw_status find_expected(trial *run)
{
    SW_TRY(poison_outputs(run));
    run->side->peer(run->job).run(&run->problem);
    SW_TRY(bench_check(run->side->finish()));
    run->kept = run->details->operation->yield == YIELDS_KEPT ? run->side->kept() : 0;
    run->expected = sum_result(run, run->kept, true);
    return SW_OK;
}

static sw_status measure_peer(trial *run, bench_job job, bench_comparison *comparison)
{
    double seconds = 0;
    if (job != run->job)
        SW_TRY(poison_outputs(run));
    SW_TRY(time_peer(run, job, &run->problem, &seconds));
    if (job != run->job)
        run->verified &= sum_result(run, run->side->kept(), true) == run->expected;
    comparison->baseline = run->side->peer(job).name;
    comparison->value = traffic(run, false) / seconds / giga;
    return SW_OK;
}

/* The array that indexes point into, or that a fill writes, is the one that is cut into parts. */
static sw_status wrap_items(const trial *run, void *data, bool listed, bool in_parts,
                            bench_operands *operands, sw_array **array)
{
    const bench_problem *problem = &run->problem;
    const size_t width = problem->item_size / scalar_size(run);
    if (!listed || !in_parts)
        return bench_array(run->session, data, problem->scalar, width,
                           listed ? run->capacity : problem->count, array);
    const size_t slice = run->capacity / BENCH_PARTS;
    for (size_t part = 0; part < BENCH_PARTS; part++)
        SW_TRY(bench_array(run->session, (char *)data + part * slice * problem->item_size, problem->scalar,
                           width, slice, &operands->parts[part]));
    return SW_OK;
}

static sw_status wrap_problem(const trial *run, bool in_parts, bench_operands *operands)
{
    const bench_problem *problem = &run->problem;
    const bool writes_listed = run->details->operation->yield == YIELDS_ALL;
    SW_TRY(run->details->one_thread ? bench_sequential_queue(run->session, &operands->queue)
                                    : bench_queue(run->session, run->place, &operands->queue));
    SW_TRY(wrap_items(run, problem->dst, writes_listed, in_parts, operands, &operands->dst));
    SW_TRY(wrap_items(run, problem->src, !writes_listed, in_parts, operands, &operands->src));
    if (problem->second_dst)
        SW_TRY(wrap_items(run, problem->second_dst, false, false, operands, &operands->second_dst));
    if (!problem->second_src)
        return SW_OK;
    return bench_array(run->session, in_parts ? run->pairs : problem->second_src,
                       run->job == JOB_FILTER_FLAGGED ? SW_U8
                       : has_two_operands(run)        ? SW_F64
                                                      : SW_I32,
                       in_parts ? 2 : 1, problem->count, &operands->second_src);
}

typedef struct our_call {
    sw_status (*submit)(const bench_operands *operands);
    bench_operands operands;
} our_call;

static sw_status submit_ours(const void *context)
{
    const our_call *call = context;
    return call->submit(&call->operands);
}

static sw_status wait_for_ours(const void *context)
{
    return sw_queue_wait(((const our_call *)context)->operands.queue);
}

static sw_status measure_ours(trial *run, const bench_operation *operation, bool in_parts, double *rate,
                              int *repeats)
{
    our_call call = {in_parts ? operation->submit_parts : operation->submit, {.problem = &run->problem}};
    SW_TRY(poison_outputs(run));
    SW_TRY(bench_check(run->side->yield()));
    SW_TRY(wrap_problem(run, in_parts, &call.operands));

    bench_trial timed = {submit_ours, wait_for_ours, &call, 0};
    double seconds = 0;
    SW_TRY(bench_time(run->session, &timed, &seconds));
    *rate = traffic(run, in_parts) / seconds / giga;
    *repeats = timed.repeats;

    size_t length = 0;
    if (operation->yield != YIELDS_ALL) {
        SW_TRY(sw_array_length(call.operands.dst, &length));
        run->verified &= length == items_written(run, run->kept);
    }
    SW_TRY(bench_tidy(run->session));
    run->verified &= sum_result(run, run->kept, false) == run->expected;
    return bench_check(run->side->finish());
}

static sw_status measure_baseline(trial *run, bench_baseline baseline, bench_comparison *comparison)
{
    int repeats = 0;
    switch (baseline) {
    case AGAINST_COPY:
        return measure_roof(run, JOB_COPY, comparison);
    case AGAINST_MEMSET:
        return measure_roof(run, JOB_MEMSET, comparison);
    case AGAINST_PEER:
        return measure_peer(run, run->job, comparison);
    case AGAINST_HIGHWAY:
        return measure_peer(run, JOB_FILTER_HIGHWAY, comparison);
    case AGAINST_SINGLE:
        comparison->baseline = "one array";
        return measure_ours(run, run->details->operation, false, &comparison->value, &repeats);
    case AGAINST_PLAIN_SUM:
        comparison->baseline = "SW_SUM";
        return measure_ours(run, &bench_reduce, false, &comparison->value, &repeats);
    default:
        return SW_OK;
    }
}

static sw_status measure(trial *run, bench_result *result)
{
    const bench_goal *goals = run->details->goals[run->place];
    if (!run->side->peer(run->job).run)
        return bench_skip(run->session, "this build has no CUB and Thrust");
    if (goals->baseline == AGAINST_HIGHWAY && !run->side->peer(JOB_FILTER_HIGHWAY).run)
        return bench_skip(run->session, "this build has no Highway");
    choose_value(run);
    SW_TRY(choose_counts(run));
    SW_TRY(make_inputs(run));
    SW_TRY(find_expected(run));
    for (int i = 0; i < MOST_COMPARISONS; i++) {
        result->comparisons[i].target = goals[i].target;
        SW_TRY(measure_baseline(run, goals[i].baseline, &result->comparisons[i]));
    }
    SW_TRY(
        measure_ours(run, run->details->operation, run->details->in_parts, &result->value, &result->repeats));
    result->unit = "GB/s";
    result->verified = run->verified;
    return SW_OK;
}

sw_status bench_throughput(bench_session *session, const bench_point *point, bench_result *result)
{
    const bench_case *details = point->row->details;
    trial run = {.session = session,
                 .details = details,
                 .job = details->operation->job,
                 .place = point->place,
                 .side = session->sides[point->place],
                 .size = point->size,
                 .problem = {.item_size = details->item_size, .scalar = details->scalar},
                 .verified = true};
    return measure(&run, result);
}
