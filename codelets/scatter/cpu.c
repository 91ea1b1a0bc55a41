/* One thread moving in order is always right. A team needs to know the list: without repeats it shares out
 * the positions, and with them it shares out the destination, each thread taking its own items in order. */
#include "codelets/scatter/scatter.h"
#include "codelets/shared/indexed/indexed.h"

#include <stdatomic.h>
#include <string.h>

enum {
    /* Positions that one span describes. */
    SECTION = 4096,
    /* A shorter list is not worth examining. */
    SHORTEST_SHARED = 8 * SECTION,
    WORD_BITS = 64,
    /* Clearing a larger bitmap than this, per position, would cost more than the scatter. */
    MOST_BITS_PER_POSITION = 256
};

typedef struct survey {
    sw_mover mover;
    sw_index_span *spans; /* one per section */
    sw_index_span whole;
    uint64_t *first_bits; /* each destination's place in `seen` */
    _Atomic uint64_t *seen;
    atomic_bool stopped;
    atomic_bool repeats;
    int owners;
} survey;

static uint32_t destination_count(const sw_step *step)
{
    return step->view_count - sw_first_target(SW_SCATTERING);
}

static const sw_view *destinations(const sw_step *step)
{
    return sw_views(step) + sw_first_target(SW_SCATTERING);
}

static uint64_t destination_items(const sw_step *step)
{
    uint64_t items = 0;
    for (uint32_t a = 0; a < destination_count(step); a++)
        items += destinations(step)[a].length;
    return items;
}

size_t sw_scatter_cpu_scratch(const sw_step *step)
{
    if (step->count < SHORTEST_SHARED)
        return 0;
    const uint64_t bits = sw_min(destination_items(step), step->count * MOST_BITS_PER_POSITION);
    return sw_divide_up(step->count, SECTION) * sizeof(sw_index_span) +
           (destination_count(step) + sw_divide_up(bits, WORD_BITS)) * sizeof(uint64_t);
}

static void scan_sections(void *context, size_t begin, size_t end)
{
    const survey *job = context;
    for (size_t section = begin; section < end; section++)
        job->spans[section] = sw_index_span_of(&job->mover.list, section * SECTION,
                                               sw_min((section + 1) * SECTION, job->mover.step->count));
}

static void find_spans(survey *job, sw_team *team, size_t sections)
{
    sw_team_for(team, sections, sw_team_grain(team, sections, SECTION * sizeof(uint32_t)), scan_sections,
                job);
    job->whole = job->spans[0];
    for (const sw_index_span *span = job->spans + 1; span < job->spans + sections; span++) {
        job->whole.ascends &= span->ascends && span->least > job->whole.greatest;
        job->whole.least = sw_min(job->whole.least, span->least);
        job->whole.greatest = sw_max(job->whole.greatest, span->greatest);
    }
}

static void clear_words(void *context, size_t begin, size_t end)
{
    const survey *job = context;
    memset((void *)(job->seen + begin), 0, (end - begin) * sizeof *job->seen);
}

static void mark_targets(void *context, size_t begin, size_t end)
{
    survey *job = context;
    if (job->stopped)
        return;
    for (size_t at = begin; at < end; at++) {
        const sw_target target = sw_target_at(&job->mover.list, at);
        if (!sw_target_exists(job->mover.step, sw_first_target(SW_SCATTERING), target)) {
            job->stopped = true;
            return;
        }
        const uint64_t bit = job->first_bits[target.array] + target.index;
        const uint64_t mask = 1ULL << bit % WORD_BITS;
        if (atomic_fetch_or_explicit(&job->seen[bit / WORD_BITS], mask, memory_order_relaxed) & mask) {
            job->repeats = job->stopped = true;
            return;
        }
    }
}

/* Notes in the outcome whether the list repeats, unless it is too sparse or has a fault. */
static void look_for_repeats(survey *job, sw_team *team)
{
    const sw_step *step = job->mover.step;
    const uint64_t bits = destination_items(step);
    if (bits > step->count * MOST_BITS_PER_POSITION)
        return;
    uint64_t first = 0;
    for (uint32_t a = 0; a < destination_count(step); a++) {
        job->first_bits[a] = first;
        first += destinations(step)[a].length;
    }
    const size_t words = sw_divide_up(bits, WORD_BITS);
    sw_team_for(team, words, sw_team_grain(team, words, sizeof *job->seen), clear_words, job);
    sw_team_for(team, step->count, SECTION, mark_targets, job);
    step->outcome->examined = job->repeats || !job->stopped;
    step->outcome->saw_repeat = job->repeats;
    step->outcome->saw_descent = true;
}

static void move_owned(void *context, size_t begin, size_t end)
{
    survey *job = context;
    const size_t count = job->mover.step->count;
    const uint64_t share = sw_divide_up(job->whole.greatest - job->whole.least + 1, job->owners);
    const uint64_t low = job->whole.least + begin * share;
    const uint64_t high = job->whole.least + end * share;
    for (size_t at = 0; at < count; at += SECTION) {
        const sw_index_span *span = &job->spans[at / SECTION];
        if (span->least >= low && span->greatest < high)
            sw_mover_chunk(&job->mover, at, sw_min(at + SECTION, count));
        else if (span->least < high && span->greatest >= low)
            sw_mover_owned(&job->mover, at, sw_min(at + SECTION, count), low, high);
    }
}

/* Returns false if it has left the moving to one thread. */
static bool examine_and_move(const sw_mover *mover, sw_team *team)
{
    const sw_step *step = mover->step;
    const size_t sections = sw_divide_up(step->count, SECTION);
    survey job = {.mover = *mover, .spans = step->scratch, .owners = team->size};
    job.first_bits = (uint64_t *)(job.spans + sections);
    job.seen = (_Atomic uint64_t *)(job.first_bits + destination_count(step));

    const bool plain = !mover->list.paired;
    if (plain) {
        find_spans(&job, team, sections);
        if (job.whole.greatest >= sw_index_limit(sw_views(step), destinations(step)->length))
            return false;
    }
    if (job.whole.ascends)
        step->outcome->examined = true;
    else if (!(sw_views(step)->facts & SW_FACT_REPEATS))
        look_for_repeats(&job, team);

    if (step->outcome->examined && !step->outcome->saw_repeat) {
        sw_mover_run(&job.mover, team);
        return true;
    }
    // Indexes that crowd into a few cache lines leave nothing to share.
    if (!plain || (job.whole.greatest - job.whole.least) * mover->item_size < SW_TEAM_MIN_BYTES)
        return false;
    sw_team_for(team, (size_t)job.owners, 1, move_owned, &job);
    return true;
}

void sw_scatter_cpu(const sw_step *step, sw_team *team)
{
    sw_mover mover = sw_mover_of(step, team, SW_SCATTERING);
    if (sw_views(step)->facts & SW_FACT_UNIQUE)
        sw_mover_run(&mover, team);
    else if (team->size == 1 || step->count < SHORTEST_SHARED || !examine_and_move(&mover, team))
        sw_mover_chunk(&mover, 0, step->count);
}
