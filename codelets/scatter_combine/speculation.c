/* Each thread sums its segments of the list roughly, and then summarises them from the sums that this
 * predicts. At last each takes some of the scalars through all the segments. */
#include "codelets/scatter_combine/speculation.h"

#include "codelets/scatter_combine/summary.h"
#include "codelets/shared/indexed/item.h"

#include <stdatomic.h>
#include <string.h>

enum {
    /* The two passes cost about four times the plain loop. */
    FEWEST_THREADS = 6,
    /* A thread's sums change their binade in at most one of this many segments, or another way is faster. */
    SEGMENTS_PER_CROSSING = 16,
    FEWEST_SEGMENTS = 64,
    MOST_SEGMENTS = 4096,
    SHORTEST_SEGMENT = 1024,
    /* The more scalars a thread has, the more often one of them makes it add a segment plainly. */
    MOST_ITEMS = 64,
    MOST_SCALARS = 256
};

typedef struct speculation {
    const sw_deposit *all;
    size_t count;
    size_t scalars;
    size_t size; /* of one */
    size_t segments;
    sw_summary *summaries; /* a row of `scalars` for each segment */
    double *totals;        /* and one for each thread */
    size_t most_crossings;
    atomic_size_t crossings;
    atomic_bool faulty;
} speculation;

/* A thread's copy of the field. */
typedef union sums {
    float f32[MOST_SCALARS];
    double f64[MOST_SCALARS];
    uint32_t u32[MOST_SCALARS];
    uint64_t u64[MOST_SCALARS];
} sums;

static size_t scalars_of(const sw_deposit *deposit)
{
    return deposit->field.limit * deposit->field.item_size / deposit->combiner->size;
}

static size_t segments_for(const sw_deposit *deposit, size_t count, size_t room, int threads)
{
    const size_t rows = room / (scalars_of(deposit) * sizeof(sw_summary));
    return sw_min(sw_min(count / SHORTEST_SEGMENT, MOST_SEGMENTS), rows - sw_min(rows, (size_t)threads));
}

static bool suits(const sw_deposit *deposit, size_t count, size_t room, int threads)
{
    return deposit->combiner->kind == SW_ADD_REALS && !deposit->combiner->any_order &&
           threads >= FEWEST_THREADS && deposit->field.limit > 0 && deposit->field.limit <= MOST_ITEMS &&
           scalars_of(deposit) <= MOST_SCALARS &&
           segments_for(deposit, count, room, threads) >= FEWEST_SEGMENTS;
}

static double value_at(const sums *field, size_t at, size_t size)
{
    return size == sizeof(float) ? field->f32[at] : field->f64[at];
}

static uint64_t bits_of(double value, size_t size)
{
    const union {
        float real;
        uint32_t bits;
    } narrow = {(float)value};
    const union {
        double real;
        uint64_t bits;
    } wide = {value};
    return size == sizeof(float) ? narrow.bits : wide.bits;
}

static size_t start_of(const speculation *job, size_t segment)
{
    return job->count * segment / job->segments;
}

static void add_plainly(speculation *job, size_t segment, sums *into)
{
    sw_deposit own = *job->all;
    own.field.items = (char *)into;
    if (!sw_deposit_range(&own, start_of(job, segment), start_of(job, segment + 1)))
        job->faulty = true;
}

/* The sum of a field of one scalar stays in registers. */
#define DEFINE_SUMMARISE(real, word)                                                                         \
    SW_ALWAYS_INLINE void try_##real(sw_summary *summary, const char *addend)                                \
    {                                                                                                        \
        union {                                                                                              \
            real value;                                                                                      \
            word bits;                                                                                       \
        } even = {.bits = (word)summary->end[0]}, odd = {.bits = (word)summary->end[1]};                     \
        real added;                                                                                          \
        memcpy(&added, addend, sizeof added);                                                                \
        even.value += added;                                                                                 \
        odd.value += added;                                                                                  \
        sw_summary_note(summary, even.bits, odd.bits);                                                       \
    }                                                                                                        \
    static void summarise_##real(sw_deposit all, size_t begin, size_t end, sw_summary *restrict row)         \
    {                                                                                                        \
        const size_t width = all.field.item_size / sizeof(real);                                             \
        if (width * all.field.limit == 1) {                                                                  \
            sw_summary only = *row;                                                                          \
            for (size_t at = begin; at < end; at++)                                                          \
                if (sw_index_at(&all.list, at) == 0)                                                         \
                    try_##real(&only, all.field.packed + at * sizeof(real));                                 \
            *row = only;                                                                                     \
        } else if (width == 1) {                                                                             \
            for (size_t at = begin; at < end; at++)                                                          \
                if (sw_index_at(&all.list, at) < all.field.limit)                                            \
                    try_##real(row + sw_index_at(&all.list, at), all.field.packed + at * sizeof(real));      \
        } else {                                                                                             \
            for (size_t at = begin; at < end; at++) {                                                        \
                const uint64_t index = sw_index_at(&all.list, at);                                           \
                for (size_t c = 0; c < width && index < all.field.limit; c++)                                \
                    try_##real(row + index * width + c, all.field.packed + (at * width + c) * sizeof(real)); \
            }                                                                                                \
        }                                                                                                    \
    }
DEFINE_SUMMARISE(float, uint32_t)
DEFINE_SUMMARISE(double, uint64_t)

/* Leaves each segment's sums in the `start` of its summaries. */
static void sum_roughly(speculation *job, size_t first, size_t end, double *totals)
{
    double own_totals[MOST_SCALARS] = {0};
    for (size_t segment = first; segment < end; segment++) {
        sums part;
        memset(&part, 0, job->scalars * job->size);
        add_plainly(job, segment, &part);
        for (size_t at = 0; at < job->scalars; at++) {
            const double sum = value_at(&part, at, job->size);
            memcpy(&job->summaries[segment * job->scalars + at].start, &sum, sizeof sum);
            own_totals[at] += sum;
        }
    }
    memcpy(totals, own_totals, job->scalars * sizeof *totals);
}

/* Starts the segments' summaries, and returns how often a sum is expected to end one in another binade. */
static size_t guess(const speculation *job, size_t first, size_t end, double *guesses)
{
    size_t crossings = 0;
    for (size_t segment = first; segment < end; segment++) {
        sw_summary *row = job->summaries + segment * job->scalars;
        for (size_t at = 0; at < job->scalars; at++) {
            double sum = 0;
            memcpy(&sum, &row[at].start, sizeof sum);
            row[at] = sw_summary_from(bits_of(guesses[at], job->size), job->size);
            guesses[at] += sum;
            crossings +=
                (bits_of(guesses[at], job->size) ^ row[at].start) >> sw_fraction_bits(job->size) != 0;
        }
    }
    return crossings;
}

/* Only the scalars in [first, end) of `field` come out right. */
static void follow(speculation *job, size_t first, size_t end, sums *field)
{
    const bool narrow = job->size == sizeof(float);
    for (size_t segment = 0; segment < job->segments; segment++) {
        uint64_t after[MOST_SCALARS];
        size_t known = first;
        for (; known < end; known++) {
            after[known] = narrow ? field->u32[known] : field->u64[known];
            if (!sw_summary_apply(&job->summaries[segment * job->scalars + known], &after[known], job->size))
                break;
        }
        if (known < end) {
            add_plainly(job, segment, field);
            continue;
        }
        for (size_t at = first; at < end; at++) {
            if (narrow)
                field->u32[at] = (uint32_t)after[at];
            else
                field->u64[at] = after[at];
        }
    }
}

static void speculate(void *context, int rank, int size)
{
    speculation *job = context;
    const size_t first_segment = sw_start_of_share(job->segments, rank, size);
    const size_t end_segment = sw_start_of_share(job->segments, rank + 1, size);
    sums field;
    memcpy(&field, job->all->field.items, job->scalars * job->size);
    sum_roughly(job, first_segment, end_segment, job->totals + (size_t)rank * job->scalars);
    sw_team_barrier(size);

    double guesses[MOST_SCALARS];
    for (size_t at = 0; at < job->scalars; at++) {
        guesses[at] = value_at(&field, at, job->size);
        for (size_t other = 0; other < (size_t)rank; other++)
            guesses[at] += job->totals[other * job->scalars + at];
    }
    job->crossings += guess(job, first_segment, end_segment, guesses);
    sw_team_barrier(size);
    if (job->crossings > job->most_crossings)
        return;
    for (size_t segment = first_segment; segment < end_segment; segment++)
        (job->size == sizeof(float) ? summarise_float : summarise_double)(
            *job->all, start_of(job, segment), start_of(job, segment + 1),
            job->summaries + segment * job->scalars);
    sw_team_barrier(size);

    const size_t first = sw_start_of_share(job->scalars, rank, size);
    const size_t end = sw_start_of_share(job->scalars, rank + 1, size);
    if (first == end)
        return;
    follow(job, first, end, &field);
    memcpy(job->all->field.items + first * job->size, (char *)&field + first * job->size,
           (end - first) * job->size);
}

sw_speculated sw_deposit_speculatively(const sw_deposit *deposit, size_t count, void *scratch, size_t room,
                                       bool has_rival, sw_team *team)
{
    if (!suits(deposit, count, room, team->size))
        return SW_SPECULATION_DECLINED;
    speculation job = {.all = deposit,
                       .count = count,
                       .scalars = scalars_of(deposit),
                       .size = deposit->combiner->size,
                       .segments = segments_for(deposit, count, room, team->size),
                       .summaries = scratch};
    job.totals = (double *)(job.summaries + job.segments * job.scalars);
    job.most_crossings =
        has_rival ? job.segments * sw_min(job.scalars, (size_t)team->size) / SEGMENTS_PER_CROSSING : SIZE_MAX;
    sw_team_run(team, team->size, speculate, &job);
    return job.crossings > job.most_crossings ? SW_SPECULATION_DECLINED
           : job.faulty                       ? SW_SPECULATION_FAULTY
                                              : SW_SPECULATION_DONE;
}
