/* Access patterns in the format of the Spatter benchmark. */
#ifndef SW_APPS_PATTERN_H
#define SW_APPS_PATTERN_H

#include "apps/command/app.h"

enum {
    PATTERN_MOST_FILE_BYTES = 16 << 20,
    PATTERN_MOST_ENTRIES = 4096,
    PATTERN_MOST_RUNS = 1000000
};

typedef enum pattern_kernel {
    PATTERN_GATHER,
    PATTERN_SCATTER,
    PATTERN_GATHER_SCATTER,
    PATTERN_MULTI_GATHER,
    PATTERN_MULTI_SCATTER,
    PATTERN_KERNEL_COUNT
} pattern_kernel;

extern const char *const pattern_kernel_names[PATTERN_KERNEL_COUNT];

/* Repetition i touches the double at `offsets[j] + delta * i` for every j. A side with no offsets is dense:
 * it has `wrap` slots of `offset_count` doubles, which the repetitions use in turn. */
typedef struct pattern_side {
    const size_t *offsets;
    size_t delta;
} pattern_side;

typedef struct pattern {
    const char *file;
    size_t entry; /* its place in the file, from 1 */
    pattern_kernel kernel;
    pattern_side source, target;
    size_t offset_count;
    size_t wrap;
    size_t count;
    size_t asked_count;       /* `count` before any cut */
    size_t runs;              /* 0 if the entry does not say */
    size_t boundary;          /* what its offsets were folded at, or 0 if none reached that */
    const char *ignored_keys; /* a JSON list, or NULL */
} pattern;

typedef struct pattern_list {
    pattern items[PATTERN_MOST_ENTRIES];
    size_t count;
} pattern_list;

/* Adds a file's entries to `list`, and takes the bytes of generated offsets from `*room`. An error names the
 * line or the entry. */
sw_status patterns_read(app_context *context, pattern_list *list, const char *path, size_t *room);

void patterns_add_built_in(pattern_list *list);

/* Lowers the counts of the largest patterns until the arrays of all fit in `budget` bytes. */
sw_status patterns_fit(pattern_list *list, size_t budget);

/* For a pattern that has been fitted: the items that it moves, the length of a sparse side, the type of that
 * side's indexes, and the bytes that its operations read and write. */
size_t pattern_accesses(const pattern *p);
size_t pattern_span(const pattern *p, const pattern_side *side);
sw_scalar pattern_index_type(const pattern *p, const pattern_side *side);
size_t pattern_bytes(const pattern *p);

#endif
