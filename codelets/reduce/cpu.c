/* One pass, or two if a team must share blocks that are longer than a piece. */
#include "codelets/reduce/reduce.h"
#include "codelets/shared/combine/tree.h"

typedef struct reduction {
    sw_pass pass;
    sw_pass_size size;
    sw_combiner combiner;
} reduction;

static size_t piece_rows(const sw_step *step)
{
    const sw_combiner *combiner = sw_values(step);
    const size_t leaf = sw_strip_of(combiner, sw_first_pass(step).width, 0).leaf;
    return leaf * SW_LEAVES_PER_PIECE * (sw_result_size(combiner) / combiner->size);
}

size_t sw_reduce_cpu_scratch(const sw_step *step)
{
    const sw_pass pass = sw_pass_cut(sw_first_pass(step), piece_rows(step));
    return pass.pieces == 1 ? 0 : sw_pass_size_of(&pass, step->count).outputs * sw_views(step)->item_size;
}

/* A task is one output row of one strip. */
static void reduce_pieces(void *context, size_t begin, size_t end)
{
    const reduction *job = context;
    const sw_pass *pass = &job->pass;
    while (begin < end) {
        const sw_strip strip = sw_strip_of(&job->combiner, pass->width, begin / job->size.outputs);
        for (size_t row = begin % job->size.outputs; row < job->size.outputs && begin < end; row++, begin++) {
            const sw_piece piece = sw_piece_of(pass, job->size, row);
            char *result = (char *)pass->output +
                           (row * pass->width + strip.first_column) * sw_result_size(&job->combiner);
            sw_strip_reduce(&strip, result, pass->input, piece.first, piece.rows);
        }
    }
}

static void run_pass(sw_team *team, sw_pass pass, sw_combiner combiner, size_t count)
{
    reduction job = {pass, sw_pass_size_of(&pass, count), combiner};
    const size_t strips = sw_strip_count(&combiner, pass.width);
    const size_t tasks = strips * job.size.outputs;
    const size_t bytes = sw_divide_up(job.size.inputs * pass.width * combiner.size + 1, sw_max(tasks, 1));
    sw_team_for(team, tasks, sw_team_grain(team, tasks, bytes), reduce_pieces, &job);
}

void sw_reduce_cpu(const sw_step *step, sw_team *team)
{
    sw_combiner combiner = *(const sw_combiner *)sw_values(step);
    sw_pass pass = sw_pass_cut(sw_first_pass(step), piece_rows(step));
    if (pass.pieces > 1 && team->size > 1) {
        pass.output = step->scratch;
        run_pass(team, pass, combiner, step->count);
        pass = sw_next_pass(pass);
        combiner = sw_combiner_of_results(&combiner);
    }
    pass.output = sw_views(step)->data;
    run_pass(team, sw_pass_cut(pass, pass.block_rows), combiner, step->count);
}
