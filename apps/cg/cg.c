/* starweave cg: its options, and the check of its result. The solver itself is in simulation.c. */
#include "apps/cg/model.h"
#include "apps/cg/simulation.h"
#include "apps/command/measure.h"
#include "apps/command/ranks.h"

#include <math.h>

enum {
    BYTES_PER_ROW = 376
};

static size_t side = 64;
static size_t steps = 2000;
static double tolerance = 1e-10;
static bool plain;
static bool exact;

static const app_option options[] = {
    {"size", "N", "points along the cube's side", .count = &side, .least = 1, .most = CG_LONGEST_SIDE},
    {"steps", "N", "the most iterations", .count = &steps, .least = 1, .most = 1e9},
    {"tolerance", "X", "stop once the residual is this part of the first", .real = &tolerance,
     .least = 1e-100, .most = 1},
    {"exact", NULL, "take exact sums, as it always does under MPI", .flag = &exact},
    SOLVER_PLAIN_OPTION(plain),
    {0}};

/* Squares of norms, from plain loops that store no matrix. */
typedef struct norms {
    double residual; /* of b - A x */
    double energy;   /* of the error e: e A e */
    double worst;    /* the largest error of an unknown, not squared */
} norms;

/* NULL stands for x = 0. */
static norms norms_of(const double *x)
{
    norms found = {0};
    for (int32_t row = 0; row < (int32_t)(side * side * side); row++) {
        int32_t columns[CG_LONGEST_ROW] = {0};
        double values[CG_LONGEST_ROW] = {0};
        double residual = cg_write_row((int32_t)side, row, columns, values);
        for (int k = 0; x && k < CG_LONGEST_ROW; k++)
            residual -= values[k] * x[columns[k]];
        const double error = cg_solution(row) - (x ? x[row] : 0);
        found.residual += residual * residual;
        found.energy += error * residual;
        found.worst = fmax(found.worst, fabs(error));
    }
    return found;
}

static sw_status check_result(app_context *context, solver *s, norms first)
{
    static const double rounding = 1e-12;
    const void *x = NULL;
    double rr = 0;
    uint64_t checksum = 0;
    SW_TRY(solver_fetch(s, s->result, &x, &checksum));
    SW_TRY(s->method->read_monitor(s, &rr));
    if (ranks_self() > 0)
        return SW_OK;
    const norms last = norms_of(x);
    const double residual = sqrt(last.residual / first.residual);

    // The matrix's eigenvalues lie between these, which bounds the error that so many iterations leave.
    const double least = 27 - pow(1 + 2 * cos(M_PI / (double)(side + 1)), 3);
    const double root = sqrt(36 / least);
    const double bound = fmin(1, 2 * pow((root - 1) / (root + 1), (double)s->step));
    SW_TRY(app_verdict(context, fabs(residual - sqrt(rr / first.residual)) < rounding &&
                                    sqrt(fabs(last.energy) / first.energy) < bound + rounding));

    const bool converged = rr < s->stop_below;
    app_say(context, "%s: residual %.3g of the first, largest error %.3g\n",
            converged ? "converged" : "not converged", residual, last.worst);
    SW_TRY(app_report(context, "{s:b, s:f, s:f}", "converged", converged, "residual", residual,
                      "largest_error", last.worst));
    return checksum_report(context, "the exact solution", checksum_add(checksum, &rr, sizeof rr));
}

static sw_status run(app_context *context)
{
    SW_TRY(ranks_need_parts("size", side));
    SW_TRY(app_need_memory((double)(side * side * side) * BYTES_PER_ROW / ranks_count()));
    app_say(context, "%zu unknowns\n", side * side * side);
    const norms first = norms_of(NULL);
    solver s = {.method = &cg_method,
                .size = side,
                .recorded = !plain,
                .sums_exactly = exact || ranks_started_by_mpi(),
                .stop_below = tolerance * tolerance * first.residual};
    SW_TRY(solver_run(&s, context, steps));
    return check_result(context, &s, first);
}

const app cg_app = {.name = "cg",
                    .summary = "solve a sparse system by conjugate gradients",
                    .description =
                        "The matrix has 27 points to a row, in compressed sparse rows. Convergence is tested "
                        "after every ten\n"
                        "iterations. The result is checked against its true residual and the exact solution.",
                    .options = options,
                    .spreads = true,
                    .run = run};
