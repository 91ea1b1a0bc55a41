/* Reduces blocks of items, or all of them as one block. Views: the destination, then the source. Values: an
 * sw_combiner.
 *
 * A pass cuts each block of its input into pieces of 2^k rows, and reduces each piece to one row of its
 * output. Passes follow each other until every block is a single row. */
#ifndef SW_CODELETS_REDUCE_H
#define SW_CODELETS_REDUCE_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"
#include "codelets/shared/combine/combiner.h"

#ifdef __cplusplus
extern "C" {
#endif

extern struct sw_codelet sw_reduce_codelet;

size_t sw_reduce_cpu_scratch(const sw_step *step);
size_t sw_reduce_gpu_scratch(const sw_step *step);
void sw_reduce_cpu(const sw_step *step, sw_team *team);
void sw_reduce_gpu(const sw_step *step, sw_launch *launch);

#ifdef __cplusplus
}
#endif

/* It holds for any count up to the one that it was made for. */
typedef struct sw_pass {
    const void *input;
    void *output;
    uint64_t block_items; /* of the source */
    uint64_t row_items;   /* how many of those an input row stands for */
    uint64_t block_rows;
    uint64_t piece_rows;
    uint64_t pieces; /* per block */
    uint32_t width;
    bool whole; /* there is one block even with no items */
} sw_pass;

SW_INLINE sw_pass sw_pass_cut(sw_pass pass, uint64_t piece_rows)
{
    pass.piece_rows = piece_rows;
    pass.pieces = sw_divide_up(pass.block_rows, piece_rows);
    return pass;
}

/* Still to be cut and given an output, as is the next. */
SW_INLINE sw_pass sw_first_pass(const sw_step *step)
{
    const sw_view *dst = sw_views(step);
    const sw_view *src = dst + 1;
    const bool whole = dst->rule == SW_RULE_FIXED;
    const uint64_t block = sw_max(1, whole ? step->count : sw_min(dst->parameter, step->count));
    const sw_pass pass = {src->data, NULL, block, 1, block, 1, block, src->item_size / src->scalar_size,
                          whole};
    return pass;
}

SW_INLINE sw_pass sw_next_pass(sw_pass pass)
{
    pass.input = pass.output;
    pass.row_items *= pass.piece_rows;
    pass.block_rows = pass.pieces;
    return pass;
}

typedef struct sw_pass_size {
    uint64_t inputs;
    uint64_t outputs;
} sw_pass_size;

/* In rows, when the source has `count` items. */
SW_INLINE sw_pass_size sw_pass_size_of(const sw_pass *pass, uint64_t count)
{
    const uint64_t blocks = count / pass->block_items;
    const uint64_t rest = sw_divide_up(count % pass->block_items, pass->row_items);
    const sw_pass_size size = {
        blocks * pass->block_rows + rest,
        sw_max(pass->whole, blocks * pass->pieces + sw_divide_up(rest, pass->piece_rows))};
    return size;
}

typedef struct sw_piece {
    uint64_t first;
    uint64_t rows; /* 0 only for an empty source */
} sw_piece;

SW_INLINE sw_piece sw_piece_of(const sw_pass *pass, sw_pass_size size, uint64_t output)
{
    const uint64_t skipped = output % pass->pieces * pass->piece_rows;
    const uint64_t first = output / pass->pieces * pass->block_rows + skipped;
    const sw_piece piece = {
        first, sw_min(pass->piece_rows, sw_min(pass->block_rows - skipped, size.inputs - first))};
    return piece;
}

#endif
