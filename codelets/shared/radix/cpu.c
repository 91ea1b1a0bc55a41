/* Records are split by their highest varying digit until a part fits a core's cache, so that memory is
 * crossed only a few times however wide the keys are. The team splits large parts together and shares out the
 * rest. Within the cache, a part is sorted lowest digit first, on just enough bits to leave few ties. */
#include "codelets/shared/radix/digits.h"

#include <string.h>

enum {
    MOST_INSERTED = 24,
    CACHED_BYTES = 512 * 1024,
    /* Beyond those that number a part's records; about one in 2^this is then left in a tie. */
    SPARE_BITS = 4,
    LEAST_SHARED = 32 * 1024,
    LEAST_PER_SECTION = 4096,
    SECTIONS_PER_THREAD = 4,
    MOST_SECTIONS = 256
};

typedef enum home {
    IN_SOURCE,
    IN_SPARE,
    IN_RESULT,
    HOMES
} home;

/* Records that will stay between these positions. Their ranks differ only in the lowest `bits`. */
typedef struct part {
    size_t first;
    size_t count;
    unsigned bits;
    home home;
} part;

typedef struct sorter {
    sw_record_format format;
    sw_records homes[HOMES];
    sw_digit_table *sections;
    sw_team *team;
    uint32_t base;
} sorter;

static sw_records records_of(const sorter *job, part some)
{
    return sw_records_from(&job->format, job->homes[some.home], some.first);
}

static part moved(part some)
{
    some.home = some.home == IN_SPARE ? IN_RESULT : IN_SPARE;
    return some;
}

static part slice(part some, size_t begin, size_t end)
{
    return (part){some.first + begin, end - begin, some.bits, some.home};
}

static unsigned below_digits(unsigned bits, unsigned digits)
{
    return bits > digits * SW_DIGIT_BITS ? bits - digits * SW_DIGIT_BITS : 0;
}

static part bring_home(const sorter *job, part some)
{
    const sw_records from = records_of(job, some);
    some.home = IN_RESULT;
    const sw_records to = records_of(job, some);
    if (to.keys != from.keys)
        memcpy(to.keys, from.keys, some.count * job->format.key_size);
    if (to.payloads && from.payloads && to.payloads != from.payloads)
        memcpy(to.payloads, from.payloads, some.count * job->format.payload_size);
    return some;
}

/* Gives where the records of each digit end. */
static part order_by_digit(const sorter *job, part some, unsigned shift, sw_digit_table ends)
{
    const sw_records from = records_of(job, some);
    sw_count_digits(&job->format, ends, from.keys, some.count, shift);
    sw_place_digits(ends);
    sw_move_by_digit(&job->format, records_of(job, moved(some)), ends, from, some.count, shift);
    return moved(some);
}

static part bucket(part some, const sw_digit_table ends, size_t digit)
{
    return slice(some, digit > 0 ? ends[digit - 1] : 0, ends[digit]);
}

static void sort_alone(const sorter *job, part some);

static void sort_cached(const sorter *job, part some)
{
    const unsigned numbering = 64 - (unsigned)__builtin_clzll(some.count - 1);
    const unsigned low = below_digits(some.bits, sw_divide_up(numbering + SPARE_BITS, SW_DIGIT_BITS));
    sw_digit_table ends;
    for (unsigned shift = low; shift < some.bits; shift += SW_DIGIT_BITS)
        some = order_by_digit(job, some, shift, ends);
    some = bring_home(job, some);
    some.bits = low;
    const char *keys = records_of(job, some).keys;
    for (size_t at = 0, tied; low > 0 && (tied = sw_find_tie(&job->format, keys, some.count, low, &at)) > 0;
         at += tied)
        sort_alone(job, slice(some, at, at + tied));
}

static void sort_alone(const sorter *job, part some)
{
    if (some.count <= MOST_INSERTED) {
        sw_sort_by_insertion(&job->format, records_of(job, bring_home(job, some)), some.count);
        return;
    }
    const char *keys = records_of(job, some).keys;
    some.bits = sw_varying_bits(&job->format, keys, some.count, keys, some.bits);
    if (some.bits <= SW_DIGIT_BITS || sw_records_room(&job->format, some.count) <= CACHED_BYTES) {
        sort_cached(job, some);
        return;
    }
    sw_digit_table ends;
    some.bits -= SW_DIGIT_BITS;
    some = order_by_digit(job, some, some.bits, ends);
    for (size_t digit = 0; digit < SW_DIGIT_VALUES; digit++)
        sort_alone(job, bucket(some, ends, digit));
}

/* A part that the team splits, a section to each thread at a time. */
typedef struct split {
    const sorter *job;
    part whole;
    size_t grain;
    size_t largest_alone;
    sw_digit_table ends;
} split;

static size_t *table_of(const split *shared, size_t begin)
{
    return shared->job->sections[begin / shared->grain];
}

static sw_records section_of(const split *shared, size_t begin)
{
    return records_of(shared->job, slice(shared->whole, begin, begin));
}

static void survey_section(void *context, size_t begin, size_t end)
{
    const split *shared = context;
    *table_of(shared, begin) = sw_varying_bits(&shared->job->format, section_of(shared, begin).keys,
                                               end - begin, section_of(shared, 0).keys, shared->whole.bits);
}

static void count_section(void *context, size_t begin, size_t end)
{
    const split *shared = context;
    sw_count_digits(&shared->job->format, table_of(shared, begin), section_of(shared, begin).keys,
                    end - begin, shared->whole.bits);
}

static void move_section(void *context, size_t begin, size_t end)
{
    const split *shared = context;
    sw_move_by_digit(&shared->job->format, records_of(shared->job, moved(shared->whole)),
                     table_of(shared, begin), section_of(shared, begin), end - begin, shared->whole.bits);
}

static void bring_section_home(void *context, size_t begin, size_t end)
{
    const split *shared = context;
    bring_home(shared->job, slice(shared->whole, begin, end));
}

static void sort_small_buckets(void *context, size_t begin, size_t end)
{
    const split *shared = context;
    for (size_t digit = begin; digit < end; digit++) {
        const part some = bucket(shared->whole, shared->ends, digit);
        if (some.count <= shared->largest_alone)
            sort_alone(shared->job, some);
    }
}

static void place_sections(split *shared, size_t sections)
{
    sw_digit_table *tables = shared->job->sections;
    for (size_t digit = 0, place = 0; digit < SW_DIGIT_VALUES; digit++) {
        for (size_t section = 0; section < sections; section++) {
            const size_t count = tables[section][digit];
            tables[section][digit] = place;
            place += count;
        }
        shared->ends[digit] = place;
    }
}

static size_t most_sections(size_t count)
{
    return count <= LEAST_SHARED ? 0 : sw_min(count / LEAST_PER_SECTION, MOST_SECTIONS);
}

static void sort_together(const sorter *job, part some)
{
    sw_team *team = job->team;
    const size_t threads = (size_t)team->size;
    split shared = {
        .job = job,
        .whole = some,
        .grain = sw_divide_up(some.count, sw_min(most_sections(some.count), threads * SECTIONS_PER_THREAD)),
        .largest_alone = sw_max(LEAST_SHARED, some.count / (2 * threads))};
    const size_t sections = sw_divide_up(some.count, shared.grain);
    sw_team_for(team, some.count, shared.grain, survey_section, &shared);
    unsigned varying = 0;
    for (size_t section = 0; section < sections; section++)
        varying = (unsigned)sw_max(varying, *job->sections[section]);
    if (varying == 0) {
        sw_team_for(team, some.count, shared.grain, bring_section_home, &shared);
        return;
    }

    shared.whole.bits = below_digits(varying, 1);
    sw_team_for(team, some.count, shared.grain, count_section, &shared);
    place_sections(&shared, sections);
    sw_team_for(team, some.count, shared.grain, move_section, &shared);
    shared.whole = moved(shared.whole);

    sw_team_for(team, SW_DIGIT_VALUES, 1, sort_small_buckets, &shared);
    for (size_t digit = 0; digit < SW_DIGIT_VALUES; digit++)
        if (bucket(shared.whole, shared.ends, digit).count > shared.largest_alone)
            sort_together(job, bucket(shared.whole, shared.ends, digit));
}

static void number_records(void *context, size_t begin, size_t end)
{
    const sorter *job = context;
    void *payloads = job->homes[IN_SOURCE].payloads;
    const size_t base = job->base;
    if (job->format.payload_size == sizeof(uint32_t))
        for (size_t at = begin; at < end; at++)
            ((uint32_t *)payloads)[at] = (uint32_t)(at + base);
    else
        for (size_t at = begin; at < end; at++)
            ((uint64_t *)payloads)[at] = at + base;
}

size_t sw_radix_cpu_scratch(const sw_radix_sort *sort)
{
    return sw_records_room(&sort->format, sort->count) + most_sections(sort->count) * sizeof(sw_digit_table);
}

void sw_radix_sort_cpu(const sw_radix_sort *sort, void *scratch, sw_team *team)
{
    const sw_record_format *format = &sort->format;
    const size_t count = sort->count;
    if (count == 0)
        return;
    sorter job = {.format = *format,
                  .homes = {sort->src, sw_records_in(scratch, format, count), sort->dst},
                  .sections = (void *)((char *)scratch + sw_records_room(format, count)),
                  .team = team,
                  .base = sort->base};
    if (format->payload_size > 0 && !sort->src.payloads) {
        job.homes[IN_SOURCE].payloads = sort->dst.payloads;
        sw_team_for(team, count, sw_team_grain(team, count, format->payload_size), number_records, &job);
    }
    const part all = {0, count, format->key_size * SW_DIGIT_BITS, IN_SOURCE};
    (team->size > 1 && most_sections(count) > 0 ? sort_together : sort_alone)(&job, all);
}
