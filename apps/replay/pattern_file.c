/* Reading pattern files. */
#include "apps/replay/entry.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static sw_status read_entries(app_context *context, pattern_list *list, const char *path,
                              const json_t *entries, size_t *room)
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
        SW_TRY(entry_read(context, p, json_array_get(entries, i), count, room));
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

sw_status patterns_read(app_context *context, pattern_list *list, const char *path, size_t *room)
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
        status = read_entries(context, list, path, document, room);
    json_decref(document);
    return status;
}
