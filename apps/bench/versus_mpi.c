/* starweave versus-mpi: a program on the ranks of a job, beside the same one in plain MPI. */
#include "apps/bench/peers/cpu.h"
#include "apps/bench/solver_peer.h"
#include "apps/cg/simulation.h"
#include "apps/hydro/simulation.h"

#include <math.h>
#include <starweave/mpi.h>
#include <string.h>

enum {
    PASSES = 5,
    MOST_FIELDS = 4,
    MESSAGE_LENGTH = 10000,
    RIVALS = 2
};

static size_t size;

static const app_option options[] = {
    {"size", "N", "a solver's side (default 64 for cg, 960 for hydro), or how many messages (default 2000)",
     .count = &size, .least = 2, .most = 8000},
    {0}};

/* Each rival's microseconds in its quickest pass, on the rank that was slowest in it. */
typedef struct verdict {
    double microseconds[RIVALS];
    int verified;
} verdict;

static void note_pass(verdict *found, const double seconds[RIVALS], size_t steps)
{
    double slowest[RIVALS];
    MPI_Allreduce(seconds, slowest, RIVALS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int rival = 0; rival < RIVALS; rival++)
        found->microseconds[rival] = fmin(found->microseconds[rival], slowest[rival] * 1e6 / (double)steps);
}

/* ---- Solvers ---- */

static double all_reduce(double own, sw_reduction reduction)
{
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, reduction == SW_SUM ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD);
    return own;
}

static void exchange(const peer_ranks *ranks, double *const *fields, int count)
{
    MPI_Request requests[4 * MOST_FIELDS];
    int started = 0;
    for (int step = -1; step <= 1; step += 2) {
        const int other = ranks_self() + step;
        const ptrdiff_t edge = (ptrdiff_t)(step < 0 ? ranks->first : ranks->end - 1) * ranks->stride;
        for (int f = 0; f < count && other >= 0 && other < ranks_count(); f++) {
            MPI_Irecv(fields[f] + edge + (ptrdiff_t)step * ranks->stride, ranks->stride, MPI_DOUBLE, other, f,
                      MPI_COMM_WORLD, &requests[started++]);
            MPI_Isend(fields[f] + edge, ranks->stride, MPI_DOUBLE, other, f, MPI_COMM_WORLD,
                      &requests[started++]);
        }
    }
    MPI_Waitall(started, requests, MPI_STATUSES_IGNORE);
}

static sw_status time_ours(solver *ours, bool restarts, size_t steps, double *seconds)
{
    SW_TRY(ranks_in_step(restarts ? solver_restart(ours) : SW_OK));
    const double start = app_now();
    sw_status status = solver_advance(ours, steps);
    if (status == SW_OK)
        status = sw_queue_wait(ours->queue);
    *seconds = app_now() - start;
    return ranks_in_step(status);
}

static sw_status race(solver *ours, solver_peer *peer, verdict *found)
{
    static const double rounding = 1e-6;
    const size_t steps = 4 * ours->method->steps_in_graph;
    for (int pass = 0; pass < PASSES; pass++) {
        double seconds[RIVALS] = {0};
        SW_TRY(time_ours(ours, peer->method->restart, steps, &seconds[0]));
        bench_let_workers_rest();
        MPI_Barrier(MPI_COMM_WORLD);
        SW_TRY(ranks_in_step(solver_peer_time(peer, steps, &seconds[1])));
        note_pass(found, seconds, steps);
    }
    double monitors[RIVALS] = {0};
    SW_TRY(ranks_in_step(ours->method->read_monitor(ours, &monitors[0])));
    SW_TRY(ranks_in_step(solver_peer_read(peer, 0, 0, NULL, &monitors[1])));
    found->verified = fabs(monitors[1] / monitors[0] - 1) < rounding;
    return SW_OK;
}

static sw_status compare_solvers(app_context *context, bool is_cg, verdict *found)
{
    const size_t side = size ? size : is_cg ? 64 : 960;
    if (is_cg && side > CG_LONGEST_SIDE)
        return app_fail(SW_ERROR_ARGUMENT, "--size is %zu, but cg takes at most %d", side, CG_LONGEST_SIDE);
    SW_TRY(ranks_need_parts("size", side));
    sw_runner_info info;
    SW_TRY(ranks_in_step(sw_runner_get_info(context->runner, &info)));
    cpu_first_core = ranks_self() * info.core_count;
    SW_TRY(ranks_in_step(bench_check(bench_cpu.open(info.core_count))));

    const ranks_share own = ranks_own_share(side);
    peer_ranks ranks = {(int32_t)own.first, (int32_t)(own.first + own.count), 0, all_reduce, exchange};
    bench_session session = {.app = context, .sides[PLACE_CPU] = &bench_cpu};
    solver ours = {
        .method = is_cg ? &cg_method : &hydro_method, .size = side, .recorded = true, .sums_exactly = true};
    solver_peer peer = {.method = is_cg ? &cg_peer : &hydro_peer,
                        .session = &session,
                        .place = PLACE_CPU,
                        .size = side,
                        .solver = {.ranks = &ranks}};
    sw_status status = solver_peer_create(&peer);
    status = ranks_in_step(session.skipped ? app_fail(SW_ERROR_MEMORY, "%s", session.skipped) : status);
    ranks.stride = is_cg ? (int32_t)(side * side) : peer.solver.hydro.pitch;
    bench_cpu.yield();
    if (status == SW_OK)
        status = solver_create(&ours, context);
    if (status == SW_OK)
        status = race(&ours, &peer, found);
    solver_peer_destroy(&peer);
    return status;
}

/* ---- Many messages in flight, round a ring ---- */

typedef struct flight {
    size_t count;
    int32_t *items; /* of all that go, and then of all that come */
    sw_array **arrays;
    MPI_Request *requests;
    sw_queue *queue;
} flight;

static sw_status create_flight(app_context *context, flight *all)
{
    all->items = app_alloc(context, 2 * all->count * MESSAGE_LENGTH, sizeof *all->items);
    all->arrays = (sw_array **)app_alloc(context, 2 * all->count, sizeof(sw_array *));
    all->requests = app_alloc(context, 2 * all->count, sizeof(MPI_Request));
    if (!all->items || !all->arrays || !all->requests)
        return SW_ERROR_MEMORY;
    for (size_t i = 0; i < all->count * MESSAGE_LENGTH; i++)
        all->items[i] = (int32_t)i + ranks_self();
    for (size_t a = 0; a < 2 * all->count; a++)
        SW_TRY(sw_array_wrap(context->runner, all->items + a * MESSAGE_LENGTH, SW_I32, 1, MESSAGE_LENGTH,
                             &all->arrays[a]));
    return sw_queue_create(context->runner, NULL, &all->queue);
}

static sw_status fly(const flight *all, bool by_hand)
{
    for (size_t a = 0; a < 2 * all->count; a++) {
        const bool sends = a < all->count;
        const int other = (ranks_self() + (sends ? 1 : ranks_count() - 1)) % ranks_count();
        const int tag = (int)(sends ? a : a - all->count);
        int32_t *items = all->items + a * MESSAGE_LENGTH;
        if (!by_hand)
            SW_TRY(
                (sends ? sw_mpi_send : sw_mpi_receive)(all->queue, ranks_comm(), all->arrays[a], other, tag));
        else if (sends)
            MPI_Isend(items, MESSAGE_LENGTH, MPI_INT32_T, other, tag, MPI_COMM_WORLD, &all->requests[a]);
        else
            MPI_Irecv(items, MESSAGE_LENGTH, MPI_INT32_T, other, tag, MPI_COMM_WORLD, &all->requests[a]);
    }
    if (by_hand)
        MPI_Waitall((int)(2 * all->count), all->requests, MPI_STATUSES_IGNORE);
    return by_hand ? SW_OK : sw_queue_wait(all->queue);
}

static sw_status compare_flights(app_context *context, verdict *found)
{
    flight all = {.count = size ? size : 2000};
    SW_TRY(ranks_in_step(create_flight(context, &all)));
    const size_t length = all.count * MESSAGE_LENGTH;
    const int before = (ranks_self() + ranks_count() - 1) % ranks_count();
    found->verified = true;
    for (int pass = 0; pass < PASSES; pass++) {
        double seconds[RIVALS] = {0};
        for (int by_hand = 0; by_hand < RIVALS; by_hand++) {
            memset(all.items + length, 0, length * sizeof *all.items);
            MPI_Barrier(MPI_COMM_WORLD);
            const double start = app_now();
            const sw_status status = fly(&all, by_hand);
            seconds[by_hand] = app_now() - start;
            SW_TRY(ranks_in_step(status));
            for (size_t i = 0; i < length; i++)
                found->verified &= all.items[length + i] == (int32_t)i + before;
        }
        note_pass(found, seconds, all.count);
    }
    return SW_OK;
}

static sw_status run(app_context *context)
{
    const char *name = context->operand_count == 1 ? context->operands[0] : "";
    verdict found = {{INFINITY, INFINITY}, false};
    if (!ranks_comm())
        return app_fail(SW_ERROR_STATE,
                        "start it with MPI: mpiexec -n 2 --bind-to none starweave versus-mpi cg");
    if (strcmp(name, "cg") == 0 || strcmp(name, "hydro") == 0)
        SW_TRY(compare_solvers(context, *name == 'c', &found));
    else if (strcmp(name, "messages") == 0)
        SW_TRY(compare_flights(context, &found));
    else
        return app_fail(SW_ERROR_ARGUMENT, "name one of cg, hydro and messages");
    MPI_Allreduce(MPI_IN_PLACE, &found.verified, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    const double *times = found.microseconds;
    app_say(context, "%s on %d ranks: %.1f us each, and %.1f in plain MPI; ratio %.2f\n", name, ranks_count(),
            times[0], times[1], times[0] / times[1]);
    SW_TRY(app_report(context, "{s:f, s:f}", "microseconds", times[0], "plain_microseconds", times[1]));
    return app_verdict(context, found.verified);
}

const app versus_mpi_app = {
    .name = "versus-mpi",
    .summary = "time a solver, or many messages, on MPI ranks beside plain MPI",
    .description =
        "Times a recorded step of cg, with exact sums, or of hydro, beside MPI with OpenMP on all of each\n"
        "rank's cores. Or times a message of 40 kB among many that are in flight round a ring.",
    .operands = "cg|hydro|messages",
    .options = options,
    .spreads = true,
    .run = run};
