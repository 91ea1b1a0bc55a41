#include "codelets/base/cache_line.h"
#include "codelets/base/streaming_store.h"
#include "codelets/fill/fill.h"

#include <string.h>

enum {
    PIECE = 8192
};

typedef struct fill {
    char *start;
    const char *pattern; /* whole items, from which any piece can be copied at its phase */
    size_t pattern_bytes;
    size_t item_size;
    bool uniform; /* all its bytes are equal */
    bool streams;
} fill;

static void fill_chunk(void *context, size_t begin, size_t end)
{
    const fill *job = context;
    if (job->uniform && !job->streams) {
        memset(job->start + begin, *job->pattern, end - begin);
        return;
    }
    for (size_t at = begin; at < end;) {
        const size_t phase = at % job->item_size;
        // Pieces end on cache lines, so that streaming stores write whole ones.
        const size_t to_line_end = PIECE - (uintptr_t)(job->start + at) % SW_LINE;
        const size_t bytes = sw_min(sw_min(to_line_end, end - at), job->pattern_bytes - phase);
        if (job->streams)
            sw_stream_copy(job->start + at, job->pattern + phase, bytes);
        else
            memcpy(job->start + at, job->pattern + phase, bytes);
        at += bytes;
    }
    if (job->streams)
        sw_stream_fence();
}

/* Repeats a small item through `room` until that holds a piece at any phase, or all `longest` bytes. */
static fill make_pattern(const char *item, size_t item_size, size_t longest, char room[2 * PIECE])
{
    if (!item) {
        item = "";
        item_size = 1;
    }
    fill job = {.pattern = item,
                .pattern_bytes = item_size,
                .item_size = item_size,
                .uniform = memcmp(item, item + 1, item_size - 1) == 0};
    if (item_size > PIECE)
        return job;
    job.pattern = room;
    job.pattern_bytes = sw_min(PIECE, longest) + item_size;
    memcpy(room, item, item_size);
    for (size_t have = item_size; have < job.pattern_bytes; have *= 2)
        memcpy(room + have, room, sw_min(have, job.pattern_bytes - have));
    return job;
}

void sw_fill_cpu(const sw_step *step, sw_team *team)
{
    const sw_view *views = sw_views(step);
    size_t total = 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        total += sw_fill_span_of(step, &views[v]).bytes;
    if (total == 0)
        return;

    _Alignas(SW_LINE) char room[2 * PIECE];
    fill job = make_pattern(sw_fill_item(step), views->item_size, total, room);
    job.streams = sw_stream_pays(team, total);
    for (uint32_t v = 0; v < step->view_count; v++) {
        const sw_fill_span span = sw_fill_span_of(step, &views[v]);
        job.start = span.start;
        sw_team_spread(team, span.bytes, sw_team_bulk_grain(team, span.bytes, 1), fill_chunk, &job);
    }
}
