/* Moves for filters and partitions. */
#include "tests/random/world.h"
#include "tests/support/comparison.h"

enum {
    MOST_LANES = 12
};

/* A selector, and what the model says that it keeps. */
typedef struct choice {
    sw_selector selector;
    size_t length;
    size_t kept;
    bool *keeps;
} choice;

static model *random_flags(size_t length)
{
    const sw_scalar scalar = (sw_scalar)(SW_I8 + random_below(SW_U64));
    const size_t size = sw_scalar_size(scalar);
    static const size_t percentages[] = {0, 1, 50, 50, 99, 100};
    const size_t percent = percentages[random_below(COUNT_OF(percentages))];
    unsigned char *flags = test_alloc(length * size);
    for (size_t at = 0; at < length; at++)
        if (random_below(100) < percent)
            flags[at * size + random_below(size)] = (unsigned char)(1U << random_below(8));
    return world_add(scalar, 1, length, 0, flags);
}

/* It reads far from its own position, which only works if all is read before anything is written. */
SW_PREDICATE(mirrored, (SW_IN(uint32_t, keys), SW_VALUE(uint32_t, divisor)),
             { return i < SW_LENGTH(keys) && (keys[SW_LENGTH(keys) - 1 - i] + i) % divisor != 0; });

static choice choose_predicate(size_t length)
{
    choice made = {.length = length, .keeps = test_alloc(length)};
    const model *keys = world_with_length(SW_U32, 1, length);
    uint32_t *divisor = test_alloc(sizeof *divisor);
    *divisor = 1 + (uint32_t)random_below(random_below(2) ? 3 : 100);
    made.selector = random_below(2)
                        ? sw_satisfying(&mirrored, length, SW_ARGS(keys->array, divisor))
                        : sw_satisfying_each(&mirrored, keys->array, SW_ARGS(keys->array, divisor));
    for (size_t at = 0; at < length; at++) {
        made.keeps[at] = (((const uint32_t *)keys->items)[length - 1 - at] + at) % *divisor != 0;
        made.kept += made.keeps[at];
    }
    return made;
}

/* A selector as long as `src`, whose keys may be that array or any other. */
static choice choose(const model *src)
{
    const size_t form = random_below(5);
    if (form == 4)
        return choose_predicate(src->length);
    choice made = {.length = src->length, .keeps = test_alloc(src->length)};
    const model *keys = form == 0   ? random_flags(src->length)
                        : form == 1 ? world_with_length(random_scalar(), 1 + random_below(2), src->length)
                                    : src;
    const size_t size = sw_scalar_size(keys->scalar);
    const size_t component = random_below(keys->width);
    const sw_comparison comparison = form == 0 ? SW_NE : (sw_comparison)(SW_LT + random_below(SW_NE));
    void *scalar = test_alloc(size);
    if (form != 0 && keys->length > 0)
        memcpy(scalar, item_at(keys, random_below(keys->length)) + component * size, size);

    made.selector = form == 0          ? sw_flagged(keys->array)
                    : keys->width == 1 ? sw_where(keys->array, comparison, scalar)
                                       : sw_where_component(keys->array, component, comparison, scalar);
    for (size_t at = 0; at < made.length; at++) {
        made.keeps[at] = compares(keys->scalar, item_at(keys, at) + component * size, comparison, scalar);
        made.kept += made.keeps[at];
    }
    return made;
}

static void filter_model(model *dst, const model *src, const choice *by, bool keeping)
{
    dst->length = 0;
    for (size_t at = 0; at < by->length; at++)
        if (by->keeps[at] == keeping)
            memcpy(item_at(dst, dst->length++), item_at(src, at), src->item_size);
}

static model *destination_for(model *src, size_t items)
{
    return random_below(3) ? world_with_room(src->scalar, src->width, items) : src;
}

MOVE(filter)
{
    model *src = world_any();
    const choice by = choose(src);
    model *dst = destination_for(src, by.kept);
    OK(sw_filter(on, dst->array, src->array, by.selector));
    filter_model(dst, snapshot(src), &by, true);
}

MOVE(filter_indexes)
{
    static const sw_scalar scalars[] = {SW_I32, SW_U32, SW_I64, SW_U64};
    const choice by = choose(world_any());
    model *list = world_with_room(scalars[random_below(COUNT_OF(scalars))], 1, by.kept);
    list->base = random_below(4) == 0;
    OK(sw_array_set_index_base(list->array, list->base));
    OK(sw_filter_indexes(on, list->array, by.selector));
    list->length = 0;
    for (size_t at = 0; at < by.length; at++)
        if (by.keeps[at])
            set_index(list, list->length++, at);
}

MOVE(filter_partition)
{
    model *src = world_any();
    const choice by = choose(src);
    model *kept = destination_for(src, by.kept);
    model *rest = destination_for(src, by.length - by.kept);
    if (rest == kept)
        rest = world_add(src->scalar, src->width, 0, by.length - by.kept, NULL);
    OK(sw_partition(on, kept->array, rest->array, src->array, by.selector));
    const model *before = snapshot(src);
    filter_model(kept, before, &by, true);
    filter_model(rest, before, &by, false);
}

MOVE(filter_many)
{
    model *first = world_any();
    const choice by = choose(first);
    const model *from[MOST_LANES];
    model *to[MOST_LANES];
    sw_array *sources[MOST_LANES];
    sw_array *destinations[MOST_LANES];
    size_t count = 0;
    for (size_t tries = 1 + random_below(by.length < 50000 ? MOST_LANES : 3); tries > 0; tries--) {
        model *src = count ? world_with_length(random_scalar(), 1 + random_below(3), by.length) : first;
        to[count] = destination_for(src, by.kept);
        from[count] = snapshot(src);
        sources[count] = src->array;
        destinations[count] = to[count]->array;
        size_t earliest = 0;
        while (to[earliest] != to[count])
            earliest++;
        count += earliest == count;
    }
    OK(sw_filter_many(on, destinations, sources, count, by.selector));
    for (size_t lane = 0; lane < count; lane++)
        filter_model(to[lane], from[lane], &by, true);
}

SW_SETTER(reflect, (SW_OUT(uint32_t, out), SW_INOUT(int64_t, ranks), SW_IN(uint32_t, in)), {
    out[j] = i < SW_LENGTH(in) ? in[SW_LENGTH(in) - 1 - i] : 0; // a replay changes the lengths
    if (i < SW_LENGTH(ranks))
        ranks[i] = j;
});

MOVE(filter_setter)
{
    const model *in = snapshot(world_with_length(SW_U32, 1, random_length(sizeof(int64_t))));
    model *ranks = world_with_length(SW_I64, 1, in->length);
    const choice by = choose(random_below(2) ? in : ranks);
    model *out = world_with_room(SW_U32, 1, by.kept);
    OK(sw_for_kept(on, &reflect, by.selector, SW_ARGS(out->array, ranks->array, in->array)));
    out->length = 0;
    for (size_t at = 0; at < by.length; at++) {
        if (!by.keeps[at])
            continue;
        ((int64_t *)ranks->items)[at] = (int64_t)out->length;
        memcpy(item_at(out, out->length++), item_at(in, in->length - 1 - at), sizeof(uint32_t));
    }
}
