/* One thread taking the positions in order is always right. A team shares out the positions if none repeats,
 * gives each thread a copy of a small field if any order will do, and otherwise shares out the field. For
 * sums onto too few items for that, see speculation.h. */
#include "codelets/base/cache_line.h"
#include "codelets/scatter_combine/speculation.h"
#include "codelets/shared/radix/digits.h"

#include <stdatomic.h>
#include <string.h>

enum {
    SHORTEST_SHARED = 32 * 1024,
    MOST_SCRATCH = 32 << 20,
    /* What a thread sorts by owner at a time, within its cache. */
    BATCH_BYTES = 256 * 1024,
    /* Owners take turns along the field, at most every 2^this digit tables of items. */
    LONGEST_TURN_BITS = 3,
    /* That sorting costs a few times the plain loop, unless the loop waits for memory. */
    FEWEST_OWNERS = 4,
    FEWEST_OWNERS_OF_FEW = 8,
    UNCACHED_BYTES = 8 << 20,
    MOST_COPIED_BYTES = 16 * 1024
};

typedef struct team_deposit {
    sw_deposit all;
    size_t count;
    char *scratch;
    size_t room; /* of each thread there */
    atomic_bool faulty;
} team_deposit;

size_t sw_scatter_combine_cpu_scratch(const sw_step *step)
{
    if (step->count < SHORTEST_SHARED)
        return 0;
    size_t widest = 0;
    for (uint32_t field = 0; field < sw_field_count(step); field++)
        widest = sw_max(widest, sw_field_of(step, field).item_size);
    return sw_min(step->count * (widest + sw_views(step)->item_size), MOST_SCRATCH);
}

static void deposit_or_note(team_deposit *job, const sw_deposit *deposit, size_t begin, size_t end)
{
    if (!sw_deposit_range(deposit, begin, end))
        job->faulty = true;
}

static void deposit_chunk(void *context, size_t begin, size_t end)
{
    team_deposit *job = context;
    deposit_or_note(job, &job->all, begin, end);
}

static void deposit_in_copies(void *context, int rank, int size)
{
    team_deposit *job = context;
    const sw_combiner *combiner = job->all.combiner;
    const size_t scalars = job->all.field.limit * job->all.field.item_size / combiner->size;
    sw_deposit own = job->all;
    own.field.items = job->scratch + (size_t)rank * job->room;
    sw_set_scalars(own.field.items, scalars, combiner->size, combiner->neutral);
    deposit_or_note(job, &own, sw_start_of_share(job->count, rank, size),
                    sw_start_of_share(job->count, rank + 1, size));
    sw_team_barrier(size);
    const size_t first = sw_start_of_share(scalars, rank, size);
    const size_t offset = first * combiner->size;
    for (size_t copy = 0; copy < (size_t)size; copy++)
        sw_merge_scalars(combiner, job->all.field.items + offset, job->scratch + copy * job->room + offset,
                         sw_start_of_share(scalars, rank + 1, size) - first);
}

static sw_record_format format_of(const sw_deposit *deposit)
{
    return (sw_record_format){.ranking = {.shift = deposit->list.base},
                              .key_size = deposit->list.wide ? sizeof(uint64_t) : sizeof(uint32_t),
                              .payload_size = deposit->field.item_size};
}

/* The owners of a small field would share its cache lines, so each works on a copy of this many bytes. */
static size_t copied_bytes(const team_deposit *job)
{
    const size_t bytes = job->all.field.limit * job->all.field.item_size;
    return bytes <= MOST_COPIED_BYTES ? sw_align_up(bytes, SW_LINE) : 0;
}

/* A thread's room holds where each digit ends, then this many records, and at its end that copy. */
static size_t batch_length(const team_deposit *job)
{
    const sw_record_format format = format_of(&job->all);
    const size_t overhead = sizeof(sw_digit_table) + 2 * SW_RADIX_ALIGNMENT + copied_bytes(job);
    const size_t bytes = job->room > overhead ? sw_min(job->room - overhead, BATCH_BYTES) : 0;
    return bytes / (format.key_size + format.payload_size);
}

/* Each thread sorts a batch of positions by one digit of their indexes. Then it takes its own digits from all
 * the batches in order, so that every item sees its positions in order. */
static void deposit_by_owners(void *context, int rank, int size)
{
    team_deposit *job = context;
    const sw_record_format format = format_of(&job->all);
    const sw_records all = {(char *)job->all.list.entries, job->all.field.packed};
    const size_t batch = batch_length(job);
    unsigned shift = 0;
    while (shift < LONGEST_TURN_BITS && (size_t)SW_DIGIT_VALUES << (shift + 1) <= job->all.field.limit)
        shift++;
    const sw_field *field = &job->all.field;
    const size_t digits = sw_min(field->limit, SW_DIGIT_VALUES);
    const size_t low = sw_start_of_share(digits, rank, size);
    // A faulty index may have any digit.
    const size_t high = rank + 1 < size ? sw_start_of_share(digits, rank + 1, size) : SW_DIGIT_VALUES;
    sw_deposit owned = job->all;
    if (copied_bytes(job) > 0)
        owned.field.items = memcpy(job->scratch + (size_t)(rank + 1) * job->room - copied_bytes(job),
                                   field->items, field->limit * field->item_size);

    for (size_t round = 0; round < job->count; round += batch * (size_t)size) {
        const size_t first = sw_min(job->count, round + batch * (size_t)rank);
        const size_t count = sw_min(batch, job->count - first);
        const sw_records taken = sw_records_from(&format, all, first);
        size_t *ends = (size_t *)(job->scratch + (size_t)rank * job->room);
        sw_count_digits(&format, ends, taken.keys, count, shift);
        sw_place_digits(ends);
        // Other cores have just read these lines. Taking them back in one sweep is far faster than one by
        // one.
        memset(ends + SW_DIGIT_VALUES, 0, sw_records_room(&format, batch));
        sw_move_by_digit(&format, sw_records_in(ends + SW_DIGIT_VALUES, &format, batch), ends, taken, count,
                         shift);
        sw_team_barrier(size);
        for (size_t other = 0; other < (size_t)size && low < high; other++) {
            ends = (size_t *)(job->scratch + other * job->room);
            const sw_records sorted = sw_records_in(ends + SW_DIGIT_VALUES, &format, batch);
            owned.list.entries = sorted.keys;
            owned.field.packed = sorted.payloads;
            deposit_or_note(job, &owned, low > 0 ? ends[low - 1] : 0, ends[high - 1]);
        }
        sw_team_barrier(size);
    }
    for (size_t index = 0; owned.field.items != field->items && index < field->limit; index++) {
        const size_t digit = (index >> shift) % SW_DIGIT_VALUES;
        if (low <= digit && digit < high)
            memcpy(field->items + index * field->item_size, owned.field.items + index * field->item_size,
                   field->item_size);
    }
}

/* Returns NULL if one thread does best. */
static sw_member_function *way_to_share(const team_deposit *job, int threads)
{
    const sw_field *field = &job->all.field;
    const size_t bytes = field->limit * field->item_size;
    if (threads == 1 || job->room == 0 || bytes == 0)
        return NULL;
    if (job->all.combiner->any_order && bytes <= job->room && field->limit * (size_t)threads <= job->count)
        return deposit_in_copies;
    const bool pays = field->limit >= SW_DIGIT_VALUES
                          ? threads >= FEWEST_OWNERS || bytes >= UNCACHED_BYTES
                          : sw_min(field->limit, (size_t)threads) >= FEWEST_OWNERS_OF_FEW;
    return pays && batch_length(job) > 0 ? deposit_by_owners : NULL;
}

static void deposit_repeats(team_deposit *job, sw_team *team)
{
    sw_member_function *shared = way_to_share(job, team->size);
    const sw_speculated tried = sw_deposit_speculatively(
        &job->all, job->count, job->scratch, job->room * (size_t)team->size, shared != NULL, team);
    if (tried != SW_SPECULATION_DECLINED)
        job->faulty = tried == SW_SPECULATION_FAULTY;
    else if (shared)
        sw_team_run(team, team->size, shared, job);
    else
        deposit_chunk(job, 0, job->count);
}

static void report_lowest(const sw_step *step, const sw_deposit *deposit)
{
    size_t position = 0;
    while (sw_index_at(&deposit->list, position) < deposit->field.limit)
        position++;
    sw_report_index(step, position, sw_index_at(&deposit->list, position), deposit->field.view);
}

void sw_scatter_combine_cpu(const sw_step *step, sw_team *team)
{
    const size_t count = step->count;
    const size_t room = sw_scatter_combine_cpu_scratch(step) / (size_t)team->size / SW_LINE * SW_LINE;
    for (uint32_t field = 0; field < sw_field_count(step); field++) {
        team_deposit job = {
            .all = {sw_field_of(step, field), sw_index_list_of(step), sw_field_combiner(step, field)},
            .count = count,
            .scratch = step->scratch,
            .room = room};
        if (sw_list_is_unique(step))
            sw_team_for(team, count, sw_team_grain(team, count, 3 * job.all.field.item_size), deposit_chunk,
                        &job);
        else
            deposit_repeats(&job, team);
        if (job.faulty)
            report_lowest(step, &job.all);
    }
}
