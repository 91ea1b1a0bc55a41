/* Reading pattern files. */
#include "apps/replay/pattern.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Numbers are read as doubles, so that 1e6 and 8.0 are whole too. From here on those skip some. */
static const double number_limit = 0x1p53;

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

#define REFUSE(p, format, ...)                                                                               \
    app_fail(SW_ERROR_ARGUMENT, "%s: entry %zu: " format, (p)->file, (p)->entry, __VA_ARGS__)

static sw_status find_member(const pattern *p, json_t *entry, const char *name, const json_t **member)
{
    *member = NULL;
    for (void *at = json_object_iter(entry); at; at = json_object_iter_next(entry, at)) {
        if (strcasecmp(json_object_iter_key(at), name) != 0)
            continue;
        if (*member)
            return REFUSE(p, "\"%s\" is given twice", name);
        *member = json_object_iter_value(at);
    }
    return *member ? SW_OK : REFUSE(p, "\"%s\" is missing", name);
}

static bool read_whole(const json_t *value, size_t *whole)
{
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number >= number_limit || number > floor(number))
        return false;
    *whole = (size_t)number;
    return true;
}

static sw_status read_size(const pattern *p, json_t *entry, const char *name, size_t *size)
{
    const json_t *value = NULL;
    SW_TRY(find_member(p, entry, name, &value));
    if (!read_whole(value, size))
        return REFUSE(p, "\"%s\" is %s, not a whole number from 0 to below 2^53", name, quote(value).text);
    return SW_OK;
}

static sw_status read_kernel(pattern *p, json_t *entry)
{
    const json_t *value = NULL;
    SW_TRY(find_member(p, entry, "kernel", &value));
    const char *name = json_is_string(value) ? json_string_value(value) : "";
    p->scatters = strcasecmp(name, "scatter") == 0;
    if (!p->scatters && strcasecmp(name, "gather") != 0)
        return REFUSE(p, "unknown kernel %s; use \"Gather\" or \"Scatter\"", quote(value).text);
    return SW_OK;
}

static sw_status read_offsets(app_context *context, pattern *p, json_t *entry)
{
    const json_t *list = NULL;
    SW_TRY(find_member(p, entry, "pattern", &list));
    p->offset_count = json_array_size(list);
    if (p->offset_count == 0)
        return REFUSE(p, "unknown pattern form %s; use a list of offsets, such as [0, 8, 16]",
                      quote(list).text);
    size_t *offsets = app_alloc(context, p->offset_count, sizeof *offsets);
    if (!offsets)
        return SW_ERROR_MEMORY;
    for (size_t j = 0; j < p->offset_count; j++)
        if (!read_whole(json_array_get(list, j), &offsets[j]))
            return REFUSE(p, "pattern[%zu] is %s, not a whole number from 0 to below 2^53", j,
                          quote(json_array_get(list, j)).text);
    p->offsets = offsets;
    return SW_OK;
}

static sw_status read_entry(app_context *context, pattern *p, json_t *entry)
{
    if (!json_is_object(entry))
        return REFUSE(p, "%s is not an object with a kernel, a pattern, a delta and a count",
                      quote(entry).text);
    SW_TRY(read_kernel(p, entry));
    SW_TRY(read_offsets(context, p, entry));
    SW_TRY(read_size(p, entry, "delta", &p->delta));
    SW_TRY(read_size(p, entry, "count", &p->count));
    p->asked_count = p->count;
    return SW_OK;
}

static sw_status read_entries(app_context *context, pattern_list *list, const char *path,
                              const json_t *entries)
{
    const size_t count = json_array_size(entries);
    if (count == 0)
        return app_fail(SW_ERROR_ARGUMENT,
                        "%s: there are no entries; a pattern file is a list, [{...}, {...}]", path);
    if (count > PATTERN_MOST_ENTRIES - list->count)
        return app_fail(SW_ERROR_ARGUMENT, "%s: its %zu entries pass the limit of %d in one run", path, count,
                        PATTERN_MOST_ENTRIES);
    for (size_t i = 0; i < count; i++) {
        pattern *p = &list->items[list->count++];
        *p = (pattern){.file = path, .entry = i + 1};
        SW_TRY(read_entry(context, p, json_array_get(entries, i)));
    }
    return SW_OK;
}

/* Jansson bounds the nesting. The size is bounded here, by reading, so that pipes work too. */
static sw_status parse(const char *path, FILE *file, char *text, json_t **document)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t size = fread(text, 1, PATTERN_MOST_FILE_BYTES + 1, file);
    if (ferror(file))
        return app_fail(SW_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    if (size > PATTERN_MOST_FILE_BYTES)
        return app_fail(SW_ERROR_ARGUMENT, "%s is larger than the limit of %s", path,
                        app_bytes(PATTERN_MOST_FILE_BYTES).text);
    const size_t mark = strlen(byte_order_mark);
    const size_t skipped = size >= mark && memcmp(text, byte_order_mark, mark) == 0 ? mark : 0;
    json_error_t error;
    *document =
        json_loadb(text + skipped, size - skipped, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (!*document)
        return app_fail(SW_ERROR_ARGUMENT, "%s: line %d, column %d: not JSON in UTF-8: %s", path, error.line,
                        error.column, error.text);
    return SW_OK;
}

sw_status patterns_read(app_context *context, pattern_list *list, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return app_fail(SW_ERROR_IO, "cannot open %s: %s", path, strerror(errno));
    char *text = malloc(PATTERN_MOST_FILE_BYTES + 1);
    json_t *document = NULL;
    sw_status status = text ? parse(path, file, text, &document)
                            : app_fail(SW_ERROR_MEMORY, "there is no memory to read %s", path);
    free(text);
    fclose(file);
    if (status == SW_OK)
        status = read_entries(context, list, path, document);
    json_decref(document);
    return status;
}
