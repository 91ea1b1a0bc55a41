/* The built-in patterns, and the sizes of a pattern's arrays. */
#include "apps/replay/pattern.h"

#include <math.h>

const char *const pattern_kernel_names[PATTERN_KERNEL_COUNT] = {"Gather", "Scatter", "GS", "MultiGather",
                                                                "MultiScatter"};

static const size_t in_a_row[] = {0, 1, 2, 3, 4, 5, 6, 7};
static const size_t one_of_five[] = {0, 5, 10, 15, 20, 25, 30, 35};
/* In a box of 100 x 100 x n points: a seven-point stencil, and the corners of a cell. */
static const size_t stencil[] = {10000, 9999, 10001, 9900, 10100, 0, 20000};
static const size_t corners[] = {0, 1, 101, 100, 10000, 10001, 10101, 10100};

void patterns_add_built_in(pattern_list *list)
{
#define SIDE(side, array, step) .side = {(array), (step)}, .offset_count = APP_COUNT_OF(array)
    static const pattern built_in[] = {
        {SIDE(source, in_a_row, 8), .count = 250000},
        {SIDE(source, one_of_five, 40), .count = 100000},
        {SIDE(source, stencil, 1), .count = 400000},
        {SIDE(source, corners, 1), .count = 300000},
        {.kernel = PATTERN_SCATTER, SIDE(target, one_of_five, 40), .count = 100000},
        {.kernel = PATTERN_SCATTER, SIDE(target, corners, 1), .count = 300000},
    };
#undef SIDE
    for (size_t i = 0; i < APP_COUNT_OF(built_in); i++) {
        pattern *p = &list->items[list->count++];
        *p = built_in[i];
        p->file = "built-in";
        p->entry = i + 1;
        p->asked_count = p->count;
        p->wrap = p->count;
    }
}

static size_t largest_offset(const pattern *p, const pattern_side *side)
{
    size_t largest = 0;
    for (size_t j = 0; j < p->offset_count; j++)
        largest = side->offsets[j] > largest ? side->offsets[j] : largest;
    return largest;
}

size_t pattern_accesses(const pattern *p)
{
    return p->count * p->offset_count;
}

size_t pattern_span(const pattern *p, const pattern_side *side)
{
    return p->count && side->offsets ? largest_offset(p, side) + side->delta * (p->count - 1) + 1 : 0;
}

sw_scalar pattern_index_type(const pattern *p, const pattern_side *side)
{
    return pattern_span(p, side) <= UINT32_MAX ? SW_U32 : SW_U64;
}

static size_t bytes_per_access(const pattern *p, const pattern_side *side)
{
    return side->offsets ? 2 * sizeof(double) + sw_scalar_size(pattern_index_type(p, side)) : 0;
}

size_t pattern_bytes(const pattern *p)
{
    return pattern_accesses(p) * (bytes_per_access(p, &p->source) + bytes_per_access(p, &p->target));
}

/* The bytes that `count` repetitions take are `first + (count - 1) * each`. They are doubles, because an
 * entry's own count may overflow any integer. */
typedef struct cost {
    double first, each;
} cost;

static void add_side(cost *bytes, const pattern *p, const pattern_side *side, size_t item_size,
                     size_t index_size)
{
    if (!side->offsets)
        return;
    const double indexes = (double)(p->offset_count * index_size);
    bytes->first += indexes + (double)item_size * (double)(largest_offset(p, side) + 1);
    bytes->each += indexes + (double)item_size * (double)side->delta;
}

static cost cost_of(const pattern *p, size_t budget)
{
    const size_t index_size = budget / sizeof(double) <= UINT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t);
    const double dense = (double)(p->offset_count * sizeof(double));
    cost bytes = {.first = dense, .each = dense};
    add_side(&bytes, p, &p->source, sizeof(double), index_size);
    // The target is held twice, since the plain loop needs its own.
    add_side(&bytes, p, &p->target, 2 * sizeof(double), index_size);
    return bytes;
}

/* The repetitions that fit in `share` bytes, but at least one. */
static size_t count_within(const pattern *p, cost bytes, double share)
{
    return (size_t)fmin((double)p->asked_count, 1 + floor(fmax(share - bytes.first, 0) / bytes.each));
}

static double bytes_for(cost bytes, size_t count)
{
    return count ? bytes.first + (double)(count - 1) * bytes.each : 0;
}

static double total_bytes(const pattern_list *list, const cost *costs, double share)
{
    double total = 0;
    for (size_t i = 0; i < list->count; i++)
        total += bytes_for(costs[i], count_within(&list->items[i], costs[i], share));
    return total;
}

sw_status patterns_fit(pattern_list *list, size_t budget)
{
    cost costs[PATTERN_MOST_ENTRIES] = {0};
    size_t largest = 0;
    for (size_t i = 0; i < list->count; i++) {
        costs[i] = list->items[i].count ? cost_of(&list->items[i], budget) : (cost){.each = 1};
        largest = costs[i].first > costs[largest].first ? i : largest;
    }
    if (total_bytes(list, costs, 0) > (double)budget)
        return app_fail(
            SW_ERROR_MEMORY,
            "%s: entry %zu needs %.0f bytes for one repetition, and all entries %.0f, but --memory is %s",
            list->items[largest].file, list->items[largest].entry, costs[largest].first,
            total_bytes(list, costs, 0), app_bytes(budget).text);

    // The largest share that every pattern can be offered. Small patterns leave some of theirs to the rest.
    size_t share = 0;
    for (size_t step = SIZE_MAX / 2 + 1; step > 0; step /= 2)
        if (total_bytes(list, costs, (double)(share + step)) <= (double)budget)
            share += step;
    for (size_t i = 0; i < list->count; i++)
        list->items[i].count = count_within(&list->items[i], costs[i], (double)share);
    return SW_OK;
}
