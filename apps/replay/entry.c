#include "apps/replay/entry.h"

#include "apps/replay/generator.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Spatter's. By default it folds offsets so that all entries of a file take less than 65 GB. */
enum {
    DEFAULT_DELTA = 8,
    DEFAULT_COUNT = 1024,
    DEFAULT_WRAP = 1
};
static const size_t default_boundary_of_file = (65000000000 - 1) / sizeof(double) / 2;

typedef struct reader {
    app_context *context;
    pattern *pattern;
    json_t *entry;
    json_t *unread; /* the members of `entry` that have had no effect so far */
    size_t size;    /* "pattern-size", or 0 */
    size_t boundary;
    size_t *room;
} reader;

typedef struct excerpt {
    char text[48];
} excerpt;

/* The start of a value as JSON, whose escapes keep control characters off the terminal. */
static excerpt quote(const json_t *value)
{
    excerpt start = {"this"};
    char *whole = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    if (whole)
        snprintf(start.text, sizeof start.text, "%.40s%s", whole, strlen(whole) > 40 ? "..." : "");
    free(whole);
    return start;
}

#define REFUSE(r, format, ...)                                                                               \
    (app_fail(SW_ERROR_ARGUMENT, "%s: entry %zu: " format, (r)->pattern->file, (r)->pattern->entry,          \
              __VA_ARGS__),                                                                                  \
     SW_ERROR_ARGUMENT)

/* Whether `key` is `name` but for case, blanks and punctuation, as "pattern_size" is "pattern-size". */
static bool resembles(const char *key, const char *name)
{
    for (;; key++, name++) {
        key += strspn(key, "-_. \t");
        name += *name == '-';
        if (tolower((unsigned char)*key) != *name)
            return false;
        if (!*name)
            return true;
    }
}

/* Gives NULL for a member that is not there. */
static sw_status find_member(const reader *r, const char *name, const json_t **member)
{
    *member = NULL;
    for (void *at = json_object_iter(r->entry); at; at = json_object_iter_next(r->entry, at)) {
        const char *key = json_object_iter_key(at);
        if (!resembles(key, name))
            continue;
        if (strcasecmp(key, name) != 0)
            return REFUSE(r, "\"%.40s\" must be spelled \"%s\"", key, name);
        if (*member)
            return REFUSE(r, "\"%s\" is given twice", name);
        *member = json_object_iter_value(at);
        json_object_del(r->unread, key);
    }
    return SW_OK;
}

static bool read_whole(const json_t *value, size_t *whole)
{
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number >= PATTERN_NUMBER_LIMIT || number > floor(number))
        return false;
    *whole = (size_t)number;
    return true;
}

/* `*size` holds the default. */
static sw_status read_size(const reader *r, const char *name, size_t least, size_t *size)
{
    const json_t *value = NULL;
    SW_TRY(find_member(r, name, &value));
    if (value && (!read_whole(value, size) || *size < least))
        return REFUSE(r, "\"%s\" is %s, not a whole number from %zu to below 2^53", name, quote(value).text,
                      least);
    return SW_OK;
}

static sw_status read_kernel(const reader *r)
{
    const json_t *value = NULL;
    SW_TRY(find_member(r, "kernel", &value));
    const char *name = value ? json_string_value(value) : pattern_kernel_names[PATTERN_GATHER];
    for (size_t kernel = 0; name && kernel < PATTERN_KERNEL_COUNT; kernel++) {
        r->pattern->kernel = (pattern_kernel)kernel;
        if (strcasecmp(name, pattern_kernel_names[kernel]) == 0)
            return SW_OK;
    }
    return REFUSE(r, "unknown kernel %s; use Gather, Scatter, GS, MultiGather or MultiScatter",
                  quote(value).text);
}

/* Stores the first `room` offsets of a list or a text, and describes them all. */
static sw_status expand(const reader *r, const char *name, const json_t *value, size_t *offsets, size_t room,
                        generated *whole)
{
    if (json_is_string(value)) {
        const char *form = generate_offsets(json_string_value(value), offsets, room, whole);
        return form ? REFUSE(r, "\"%s\" is %s; use %s, for offsets from 0 to below 2^53", name,
                             quote(value).text, form)
                    : SW_OK;
    }
    *whole = (generated){.length = json_array_size(value)};
    if (whole->length == 0)
        return REFUSE(r, "\"%s\" is %s; use offsets such as [0, 8, 16], or a text such as \"UNIFORM:8:1\"",
                      name, quote(value).text);
    for (size_t j = 0; j < room; j++)
        if (!read_whole(json_array_get(value, j), &offsets[j]))
            return REFUSE(r, "%s[%zu] is %s, not a whole number from 0 to below 2^53", name, j,
                          quote(json_array_get(value, j)).text);
    return SW_OK;
}

static sw_status read_offsets(const reader *r, const char *name, size_t **offsets, generated *kept)
{
    const json_t *value = NULL;
    SW_TRY(find_member(r, name, &value));
    if (!value)
        return REFUSE(r, "\"%s\" is missing, which %s needs", name, pattern_kernel_names[r->pattern->kernel]);
    SW_TRY(expand(r, name, value, NULL, 0, kept));
    if (r->size > kept->length)
        return REFUSE(r, "\"pattern-size\" is %zu, but \"%s\" has %zu offsets", r->size, name, kept->length);
    const size_t length = r->size ? r->size : kept->length;
    if (json_is_string(value)) {
        if (length > *r->room / sizeof **offsets)
            return REFUSE(r, "the %zu offsets of \"%s\" do not fit in --memory", length, name);
        *r->room -= length * sizeof **offsets;
    }
    *offsets = app_alloc(r->context, length, sizeof **offsets);
    if (!*offsets)
        return SW_ERROR_MEMORY;
    SW_TRY(expand(r, name, value, *offsets, length, kept));
    kept->length = length;
    for (size_t j = 0; j < length; j++) {
        r->pattern->boundary = (*offsets)[j] >= r->boundary ? r->boundary : r->pattern->boundary;
        (*offsets)[j] %= r->boundary;
    }
    return SW_OK;
}

static sw_status read_side(const reader *r, const char *name, const char *delta_name, pattern_side *side)
{
    size_t *offsets = NULL;
    generated kept = {0};
    SW_TRY(read_offsets(r, name, &offsets, &kept));
    if (r->pattern->offset_count && r->pattern->offset_count != kept.length)
        return REFUSE(r, "\"%s\" has %zu offsets, but \"pattern-gather\" has %zu", name, kept.length,
                      r->pattern->offset_count);
    r->pattern->offset_count = kept.length;
    *side = (pattern_side){.offsets = offsets, .delta = kept.delta ? kept.delta : DEFAULT_DELTA};
    return kept.delta ? SW_OK : read_size(r, delta_name, 0, &side->delta);
}

/* The offsets called `name` pick from those of "pattern". */
static sw_status read_two_levels(const reader *r, const char *name, pattern_side *side)
{
    size_t *picks = NULL;
    generated kept = {0};
    SW_TRY(read_side(r, "pattern", "delta", side));
    SW_TRY(read_offsets(r, name, &picks, &kept));
    for (size_t j = 0; j < kept.length; j++) {
        if (picks[j] >= r->pattern->offset_count)
            return REFUSE(r, "%s[%zu] is %zu, but \"pattern\" has %zu offsets", name, j, picks[j],
                          r->pattern->offset_count);
        picks[j] = side->offsets[picks[j]];
    }
    side->offsets = picks;
    r->pattern->offset_count = kept.length;
    return SW_OK;
}

static sw_status read_sides(const reader *r)
{
    pattern *p = r->pattern;
    switch (p->kernel) {
    case PATTERN_GATHER:
        return read_side(r, "pattern", "delta", &p->source);
    case PATTERN_SCATTER:
        return read_side(r, "pattern", "delta", &p->target);
    case PATTERN_MULTI_GATHER:
        return read_two_levels(r, "pattern-gather", &p->source);
    case PATTERN_MULTI_SCATTER:
        return read_two_levels(r, "pattern-scatter", &p->target);
    default:
        SW_TRY(read_side(r, "pattern-gather", "delta-gather", &p->source));
        return read_side(r, "pattern-scatter", "delta-scatter", &p->target);
    }
}

static sw_status read_other_keys(const reader *r)
{
    static const char *const without_effect[] = {"name", "seed", "local-work-size"};
    static const char *const of_spatter_1[] = {"kernel-name", "random",  "morton",
                                               "hilbert",     "roblock", "stride"};
    const json_t *value = NULL;
    for (size_t i = 0; i < APP_COUNT_OF(without_effect); i++)
        json_object_del(r->unread, without_effect[i]);
    for (size_t i = 0; i < APP_COUNT_OF(of_spatter_1); i++) {
        SW_TRY(find_member(r, of_spatter_1[i], &value));
        if (value)
            return REFUSE(r,
                          "\"%s\" is an option of Spatter 1 that changes the accesses, and is not supported",
                          of_spatter_1[i]);
    }
    if (json_object_size(r->unread) == 0)
        return SW_OK;

    json_t *keys = json_array();
    for (void *at = json_object_iter(r->unread); at; at = json_object_iter_next(r->unread, at))
        json_array_append_new(keys, json_string(json_object_iter_key(at)));
    const size_t size = json_dumpb(keys, NULL, 0, JSON_ENSURE_ASCII);
    char *text = app_alloc(r->context, size + 1, 1);
    if (text)
        json_dumpb(keys, text, size, JSON_ENSURE_ASCII);
    json_decref(keys);
    r->pattern->ignored_keys = text;
    return text ? SW_OK : SW_ERROR_MEMORY;
}

static sw_status read_members(reader *r, size_t entry_count)
{
    pattern *p = r->pattern;
    p->count = DEFAULT_COUNT;
    p->wrap = DEFAULT_WRAP;
    SW_TRY(read_kernel(r));
    SW_TRY(read_size(r, "pattern-size", 0, &r->size));
    SW_TRY(read_size(r, "boundary", 0, &r->boundary));
    if (r->boundary == 0)
        r->boundary = default_boundary_of_file / entry_count;
    SW_TRY(read_sides(r));
    SW_TRY(read_size(r, "count", 0, &p->count));
    p->asked_count = p->count;
    if (p->kernel != PATTERN_GATHER_SCATTER)
        SW_TRY(read_size(r, "wrap", 1, &p->wrap));
    SW_TRY(read_size(r, "nruns", 1, &p->runs));
    if (p->runs > PATTERN_MOST_RUNS)
        return REFUSE(r, "\"nruns\" is %zu, past the limit of %d", p->runs, PATTERN_MOST_RUNS);
    return read_other_keys(r);
}

sw_status entry_read(app_context *context, pattern *p, json_t *entry, size_t entry_count, size_t *room)
{
    reader r = {.context = context, .pattern = p, .entry = entry};
    if (!json_is_object(entry))
        return REFUSE(&r, "%s is not an object such as {\"pattern\": [0, 8, 16]}", quote(entry).text);
    r.room = room;
    r.unread = json_copy(entry);
    if (!r.unread)
        return app_fail(SW_ERROR_MEMORY, "there is no memory to read %s", p->file);
    const sw_status status = read_members(&r, entry_count);
    json_decref(r.unread);
    return status;
}
