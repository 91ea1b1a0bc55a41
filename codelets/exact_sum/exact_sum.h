/* SW_SUM_EXACT of blocks of reals, or of all of them as one block. Views: the destination, then the source.
 *
 * A sum can pass between ranks before it is rounded. So the destination may hold integers instead, which are
 * an sw_exact_sum for each component of one item. */
#ifndef SW_CODELETS_EXACT_SUM_H
#define SW_CODELETS_EXACT_SUM_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"
#include "codelets/shared/combine/exact.h"

#ifdef __cplusplus
extern "C" {
#endif

extern struct sw_codelet sw_exact_sum_codelet;

void sw_exact_sum_cpu(const sw_step *step, sw_team *team);
void sw_exact_sum_gpu(const sw_step *step, sw_launch *launch);

#ifdef __cplusplus
}
#endif

enum {
    /* Workers share a block only if it is longer than this, and there are fewer sums than that. They then add
     * to one sw_exact_sum in the scratch memory. */
    SW_EXACT_SHORT_BLOCK = 2048,
    SW_EXACT_MANY_SUMS = 4096
};

SW_INLINE bool sw_holds_exact_sums(const sw_view *view)
{
    return view->scalar < SW_F32;
}

typedef struct sw_exact_blocks {
    uint64_t items; /* in a block */
    uint64_t width;
    uint64_t sums; /* one for each block and component */
} sw_exact_blocks;

SW_INLINE sw_exact_blocks sw_exact_blocks_of(const sw_step *step)
{
    const sw_view *dst = sw_views(step);
    const sw_view *reals = dst + 1;
    const bool whole = dst->rule == SW_RULE_FIXED;
    const uint64_t items = sw_max(1, whole ? step->count : sw_min(dst->parameter, step->count));
    const uint64_t width = reals->item_size / reals->scalar_size;
    const sw_exact_blocks blocks = {items, width, width * (whole ? 1 : sw_divide_up(step->count, items))};
    return blocks;
}

SW_INLINE bool sw_exact_blocks_are_shared(const sw_exact_blocks *blocks)
{
    return blocks->items > SW_EXACT_SHORT_BLOCK && blocks->sums < SW_EXACT_MANY_SUMS;
}

/* The scalars of one sum. */
typedef struct sw_exact_column {
    uint64_t first;
    uint64_t count;
} sw_exact_column;

SW_INLINE sw_exact_column sw_exact_column_of(const sw_step *step, const sw_exact_blocks *blocks, uint64_t sum)
{
    const uint64_t item = sum / blocks->width * blocks->items;
    const sw_exact_column column = {item * blocks->width + sum % blocks->width,
                                    sw_min(blocks->items, step->count - item)};
    return column;
}

/* Writes sum number `at` to the destination, and spoils it. */
SW_INLINE void sw_exact_sum_write(const sw_view *dst, uint64_t at, sw_exact_sum *sum)
{
    if (!sw_holds_exact_sums(dst)) {
        sw_exact_store(sum, dst->data, at, dst->scalar_size);
        return;
    }
    sw_exact_carry(sum, 1);
    ((sw_exact_sum *)dst->data)[at] = *sum;
}

#endif
