/* Access patterns in the format of the Spatter benchmark. */
#ifndef SW_APPS_PATTERN_H
#define SW_APPS_PATTERN_H

#include "apps/command/app.h"

enum {
    PATTERN_MOST_FILE_BYTES = 16 << 20,
    PATTERN_MOST_ENTRIES = 4096
};

/* Repetition i, below `count`, touches the double at `offsets[j] + delta * i` for every j. */
typedef struct pattern {
    const char *file;
    size_t entry; /* its place in the file, from 1 */
    bool scatters;
    const size_t *offsets;
    size_t offset_count;
    size_t delta;
    size_t count;
    size_t asked_count; /* `count` before any cut */
} pattern;

typedef struct pattern_list {
    pattern items[PATTERN_MOST_ENTRIES];
    size_t count;
} pattern_list;

/* Adds a file's entries to `list`. An error names the line or the entry. */
sw_status patterns_read(app_context *context, pattern_list *list, const char *path);

void patterns_add_built_in(pattern_list *list);

/* Lowers the counts of the largest patterns until the arrays of all fit in `budget` bytes. */
sw_status patterns_fit(pattern_list *list, size_t budget);

/* For a pattern that has been fitted: the lengths of its dense and sparse sides, and its indexes' type. */
size_t pattern_accesses(const pattern *p);
size_t pattern_span(const pattern *p);
sw_scalar pattern_index_type(const pattern *p);

#endif
