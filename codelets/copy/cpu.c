#include "codelets/base/streaming_store.h"
#include "codelets/copy/copy.h"

#include <string.h>

typedef struct copy {
    char *dst;
    const char *src;
    bool streams;
} copy;

static void copy_chunk(void *context, size_t begin, size_t end)
{
    const copy *job = context;
    if (job->streams) {
        sw_stream_copy(job->dst + begin, job->src + begin, end - begin);
        sw_stream_fence();
    } else {
        memcpy(job->dst + begin, job->src + begin, end - begin);
    }
}

void sw_copy_cpu(const sw_step *step, sw_team *team)
{
    const sw_view *views = sw_views(step);
    const size_t bytes = step->count * views[0].item_size;
    copy job = {sw_view_start(&views[0]), sw_view_start(&views[1]), sw_stream_pays(team, bytes)};
    sw_team_spread(team, bytes, sw_team_bulk_grain(team, bytes, 2), copy_chunk, &job);
}
