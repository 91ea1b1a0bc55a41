#include "codelets/shared/combine/tree.h"

#include "codelets/shared/combine/locate.h"

#include <string.h>

static size_t most_columns(const sw_combiner *combiner)
{
    return SW_STRIP_BYTES / sw_result_size(combiner);
}

size_t sw_strip_count(const sw_combiner *combiner, size_t width)
{
    return sw_divide_up(width, most_columns(combiner));
}

sw_strip sw_strip_of(const sw_combiner *combiner, size_t width, size_t number)
{
    const size_t most = most_columns(combiner);
    sw_strip strip = {.combiner = *combiner,
                      .merger = sw_combiner_of_results(combiner),
                      .kernels = sw_row_kernels_for(combiner),
                      .width = width,
                      .first_column = number * most,
                      .columns = sw_min(most, width - number * most),
                      .leaf = SW_LEAF_BYTES};
    strip.merging = sw_row_kernels_for(&strip.merger);
    strip.bytes = strip.columns * sw_result_size(combiner);
    while (strip.leaf * sw_min(most, width) * sw_result_size(combiner) > SW_LEAF_BYTES)
        strip.leaf /= 2;
    return strip;
}

sw_rows sw_strip_rows(const sw_strip *strip, const void *items, size_t first, size_t count)
{
    const size_t offset = (first * strip->width + strip->first_column) * strip->combiner.size;
    return (sw_rows){(const char *)items + offset, count, strip->columns, strip->width};
}

void sw_leaf_fold(sw_leaf *leaf, const sw_strip *strip, sw_rows rows)
{
    char *results = leaf->results;
    leaf->levels[0] = rows;
    leaf->top = 0;
    do {
        if (leaf->top == 0)
            strip->kernels->fold(&strip->combiner, results, rows);
        else
            strip->merging->fold(&strip->merger, results, rows);
        rows = (sw_rows){results, (rows.count + 1) / 2, rows.columns, rows.columns};
        leaf->levels[++leaf->top] = rows;
        results += rows.count * strip->bytes;
    } while (rows.count > 1);
}

/* `left` becomes the combination of both. */
static void join(const sw_strip *strip, sw_strip_row *left, const sw_strip_row *right)
{
    const sw_strip_row *const sides[] = {left, right};
    _Alignas(64) char pair[2 * SW_STRIP_BYTES];
    for (size_t side = 0; side < 2; side++)
        memcpy(pair + side * strip->bytes, sides[side], strip->bytes);
    strip->merging->fold(&strip->merger, left, (sw_rows){pair, 2, strip->columns, strip->columns});
}

static void join_last_two(sw_forest *forest, const sw_strip *strip)
{
    forest->depth--;
    join(strip, &forest->roots[forest->depth - 1], &forest->roots[forest->depth]);
}

void sw_forest_add(sw_forest *forest, const sw_strip *strip, const void *root)
{
    memcpy(&forest->roots[forest->depth++], root, strip->bytes);
    for (uint64_t bits = forest->added++; bits & 1; bits >>= 1)
        join_last_two(forest, strip);
}

void sw_forest_advance(const sw_forest *forest, const sw_strip *strip, sw_strip_row *carry)
{
    for (size_t i = 0; i < forest->depth; i++)
        join(strip, carry, &forest->roots[i]);
}

static void set_nothing(const sw_strip *strip, void *result)
{
    const sw_combiner *combiner = &strip->combiner;
    if (!combiner->locates)
        sw_set_scalars(result, strip->columns, strip->merger.size, combiner->nothing);
    for (size_t column = 0; combiner->locates && column < strip->columns; column++)
        ((sw_place *)result)[column] = (sw_place){combiner->nothing, combiner->first_position - 1};
}

void sw_strip_reduce(const sw_strip *strip, void *result, const void *items, size_t first, size_t count)
{
    if (count == 0) {
        set_nothing(strip, result);
        return;
    }
    if (strip->combiner.locates) {
        for (size_t column = 0; column < strip->columns; column++)
            ((sw_place *)result)[column] =
                sw_locate(&strip->combiner, items, strip->width, strip->first_column + column, first, count);
        return;
    }
    if (strip->width == 1) {
        strip->kernels->line(&strip->combiner, result, sw_strip_rows(strip, items, first, count).scalars,
                             count);
        return;
    }
    sw_leaf leaf;
    sw_forest forest;
    forest.added = forest.depth = 0;
    for (size_t done = 0; done < count; done += strip->leaf) {
        sw_leaf_fold(&leaf, strip,
                     sw_strip_rows(strip, items, first + done, sw_min(strip->leaf, count - done)));
        sw_forest_add(&forest, strip, leaf.levels[leaf.top].scalars);
    }
    while (forest.depth > 1)
        join_last_two(&forest, strip);
    memcpy(result, forest.roots, strip->bytes);
}
