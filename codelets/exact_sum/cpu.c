#include "codelets/exact_sum/exact_sum.h"

#include <string.h>

typedef struct summation {
    const sw_step *step;
    sw_exact_blocks blocks;
} summation;

static void add_rows(const summation *job, sw_exact_sum *sum, sw_exact_column column, size_t begin,
                     size_t end)
{
    const sw_view *src = &sw_views(job->step)[1];
    if (begin < end)
        sw_exact_add(sum,
                     (const char *)src->data + (column.first + begin * job->blocks.width) * src->scalar_size,
                     end - begin, job->blocks.width, src->scalar_size);
}

static void make_sums(void *context, size_t begin, size_t end)
{
    const summation *job = context;
    const sw_view *views = sw_views(job->step);
    for (size_t at = begin; at < end; at++) {
        sw_exact_sum sum = {0};
        const sw_exact_column column = sw_exact_column_of(job->step, &job->blocks, at);
        add_rows(job, &sum, column, 0, column.count);
        sw_exact_sum_write(views, at, &sum);
    }
}

static void add_items(void *context, size_t begin, size_t end)
{
    const summation *job = context;
    const sw_exact_blocks *blocks = &job->blocks;
    for (size_t block = begin / blocks->items; block * blocks->items < end; block++) {
        const size_t start = block * blocks->items;
        for (size_t at = block * blocks->width; at < (block + 1) * blocks->width; at++) {
            sw_exact_sum part = {0};
            const sw_exact_column column = sw_exact_column_of(job->step, blocks, at);
            add_rows(job, &part, column, sw_max(begin, start) - start, sw_min(end - start, column.count));
            sw_exact_merge((sw_exact_sum *)job->step->scratch + at, &part);
        }
    }
}

void sw_exact_sum_cpu(const sw_step *step, sw_team *team)
{
    summation job = {step, sw_exact_blocks_of(step)};
    const sw_view *views = sw_views(step);
    const size_t sums = job.blocks.sums;
    if (team->size == 1 || !sw_exact_blocks_are_shared(&job.blocks)) {
        const size_t bytes = job.blocks.items * views[1].scalar_size + sizeof(sw_exact_sum);
        sw_team_for(team, sums, sw_team_grain(team, sums, bytes), make_sums, &job);
        return;
    }
    memset(step->scratch, 0, sums * sizeof(sw_exact_sum));
    sw_team_spread(team, step->count, sw_team_grain(team, step->count, views[1].item_size), add_items, &job);
    for (size_t at = 0; at < sums; at++)
        sw_exact_sum_write(views, at, (sw_exact_sum *)step->scratch + at);
}
