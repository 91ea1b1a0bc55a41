#include "lib/placement/transfer_cost.h"

#include "codelets/starpu/bus.h"
#include "lib/placement/engine.h"

#include <math.h>

/* How many launches a graph is taken to have ahead, until the caller is seen to use its arrays in between. */
static const double expected_launches = 20;

/* Run times are known no better than this, so a side must win by more to be worth any transfer. */
static const double doubt = 0.1;

/* After so many changes of side, an array's users evidently disagree, and no move can be expected to last. */
enum {
    RESTLESS_CHANGES = 3
};

/* What one array adds to a task on one side. */
typedef struct charge {
    double whole;  /* all the transfers that the choice would cause */
    double shared; /* this task's part of them */
    double detour; /* the whole, if the tasks after it are to stay on the other side */
} charge;

static sw_side other_side(sw_side side)
{
    return side == SW_SIDE_CPU ? SW_SIDE_GPU : SW_SIDE_CPU;
}

/* Whether a task on this side would take a restless array from where its other users have it. */
static bool would_unsettle(const sw_usage *usage, sw_side side)
{
    return usage->changes >= RESTLESS_CHANGES && usage->on_gpu != (side == SW_SIDE_GPU);
}

void sw_transfer_cost_note_acquire(sw_usage *usage, sw_side side, uint8_t access)
{
    if (access & SW_VIEW_READ)
        usage->returns_to[side] = true;
    usage->lost_time = 0;
    usage->visited = usage->launched;
}

static double time_to_move(const sw_contents *contents, starpu_data_handle_t handle, unsigned from,
                           unsigned to)
{
    const size_t bytes = contents->length * contents->item_size;
    const sw_buffer *host = contents->adopted ? NULL : sw_buffer_on_node(handle, STARPU_MAIN_RAM);
    if (bytes == 0 || (host && host->in_place))
        return 0;
    return sw_bus_time(from, to, bytes, !host || host->pinning.page_locked);
}

/* A transfer is shared among the tasks already submitted that will use it. When the caller waits between
 * tasks there are none, so it is also reduced by the time already lost without it: moving once that equals
 * the price never costs more than twice the best choice. */
static charge charge_for(const sw_job *job, struct starpu_task *task, uint32_t slot, sw_side side,
                         const unsigned nodes[])
{
    const sw_job_array *use = &job->arrays[slot];
    starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, slot);
    const sw_usage *usage = use->contents->usage;
    const unsigned launches = job->launches;
    const double assumed =
        launches == 0 ? 1 : (usage->visited ? 1 : expected_launches / launches) * usage->uses_per_launch;
    const bool unsettles = would_unsettle(usage, side);
    const double users = unsettles ? 1 : fmax(fmax(1, assumed), usage->pending[SW_DEMAND_EITHER]);
    const double wanted_elsewhere =
        fmax(usage->pending[other_side(side)], usage->returns_to[other_side(side)] || unsettles);

    charge result = {0};
    if ((use->access & SW_VIEW_READ) && !starpu_data_is_on_node(handle, nodes[side]))
        result.whole += time_to_move(use->contents, handle, nodes[other_side(side)], nodes[side]);
    const bool returns = (use->access & SW_VIEW_WRITE) && (wanted_elsewhere > 0 || users > 1);
    const double back =
        returns ? time_to_move(use->contents, handle, nodes[side], nodes[other_side(side)]) : 0;
    result.shared = result.whole / (users + usage->pending[side]);
    result.detour = result.whole + back;
    if (wanted_elsewhere > 0) {
        result.whole += back;
        result.shared += back * fmin(1, wanted_elsewhere / users);
    }
    if (result.whole > 0)
        result.shared *= fmax(0, 1 - usage->lost_time / result.whole);
    return result;
}

/* Returns whether the array changes sides. */
static bool note_side(const sw_job *job, struct starpu_task *task, uint32_t slot, sw_side chosen,
                      unsigned node)
{
    sw_usage *usage = job->arrays[slot].contents->usage;
    const bool changes = usage->on_gpu != (chosen == SW_SIDE_GPU) &&
                         ((job->arrays[slot].access & SW_VIEW_WRITE) ||
                          !starpu_data_is_on_node(STARPU_TASK_GET_HANDLE(task, slot), node));
    if (changes) {
        usage->on_gpu = chosen == SW_SIDE_GPU;
        usage->changes += usage->changes < RESTLESS_CHANGES;
    }
    return changes;
}

/* `loss` is the run time on the chosen side less that on the other, where the arrays would cost `whole`. */
static void note_choice(const sw_job *job, struct starpu_task *task, sw_side chosen, double loss,
                        double whole, const unsigned nodes[])
{
    const sw_side other = other_side(chosen);
    for (uint32_t s = 0; s < job->batch.slot_count; s++) {
        sw_usage *usage = job->arrays[s].contents->usage;
        const double own = charge_for(job, task, s, other, nodes).whole;
        const bool stays = !note_side(job, task, s, chosen, nodes[chosen]);
        const double lost_time =
            stays && own > 0 ? fmax(0, usage->lost_time + loss * own / fmax(own, whole)) : 0;
        atomic_store_explicit(&usage->lost_time, (float)lost_time, memory_order_relaxed);
        if (job->launches > 0)
            atomic_store_explicit(&usage->launched, true, memory_order_relaxed);
        if (job->arrays[s].access & SW_VIEW_WRITE)
            atomic_store_explicit(&usage->returns_to[other], false, memory_order_relaxed);
    }
}

/* On each side, the node that StarPU finds cheapest to bring the data to, and its charge for that. */
static void find_nodes(const sw_job *job, struct starpu_task *task, unsigned nodes[], double charged[])
{
    charged[SW_SIDE_CPU] = charged[SW_SIDE_GPU] = INFINITY;
    unsigned latest = STARPU_MAXNODES;
    for (const sw_worker *worker = sw_workers; worker < sw_workers + sw_worker_count; worker++) {
        if (worker->node == latest || !sw_job_suits(job, worker))
            continue;
        latest = worker->node;
        const double time = starpu_task_expected_data_transfer_time(worker->node, task);
        if (time < charged[worker->side]) {
            charged[worker->side] = time;
            nodes[worker->side] = worker->node;
        }
    }
}

/* Whether all its inputs are on the host, and nothing waits for its outputs on a GPU. */
static bool is_at_home(const sw_job *job, struct starpu_task *task)
{
    for (uint32_t s = 0; s < job->batch.slot_count; s++) {
        const sw_usage *usage = job->arrays[s].contents->usage;
        if ((job->arrays[s].access & SW_VIEW_WRITE) &&
            (usage->pending[SW_SIDE_GPU] || usage->returns_to[SW_SIDE_GPU] || usage->on_gpu))
            return false;
        if ((job->arrays[s].access & SW_VIEW_READ) &&
            !starpu_data_is_on_node(STARPU_TASK_GET_HANDLE(task, s), STARPU_MAIN_RAM))
            return false;
    }
    return true;
}

/* Whether to send the task to the side that has lost, in case that side's slow runs were accidents. */
static bool retries(const sw_job *job, sw_side lost, const double run[], const charge *there)
{
    const sw_choice choice = {.chosen = run[other_side(lost)],
                              .expected = run[lost],
                              .best_case = sw_job_best_case(job, lost),
                              .transfers = fmax(there->detour, 2 * there->whole)};
    return sw_model_retries(job->estimate.model, lost, job->estimate.work[lost], &choice);
}

void sw_transfer_cost_weigh(sw_job *job, struct starpu_task *task)
{
    double run[] = {sw_job_expected_time(job, SW_SIDE_CPU), sw_job_expected_time(job, SW_SIDE_GPU)};
    // Weighing a task that ends sooner than a GPU could start it would add a fifth to its time. StarPU
    // reads `where` after the prologue, and then asks for no GPU's costs.
    if (run[SW_SIDE_CPU] < fmin(sw_bus_least_time, run[SW_SIDE_GPU]) && is_at_home(job, task)) {
        task->where = STARPU_CPU;
        return;
    }
    unsigned nodes[SW_SIDE_COUNT] = {0};
    double charged[SW_SIDE_COUNT];
    find_nodes(job, task, nodes, charged);
    // The data-aware schedulers count a transfer twice: in the start time, and as a penalty. dm never does.
    // STARPU_SCHED_BETA would scale only the penalty, and for the application's tasks too.
    const double counted = strcmp(sw_the_engine.scheduler->policy_name, "dm") == 0 ? 0 : 2;

    charge totals[SW_SIDE_COUNT] = {0};
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++) {
        for (uint32_t s = 0; s < job->batch.slot_count; s++) {
            const charge one = charge_for(job, task, s, side, nodes);
            totals[side].whole += one.whole;
            totals[side].shared += one.shared;
            totals[side].detour += one.detour;
        }
    }

    const sw_side far = totals[SW_SIDE_CPU].whole > totals[SW_SIDE_GPU].whole ? SW_SIDE_CPU : SW_SIDE_GPU;
    const double margin = totals[far].whole > totals[other_side(far)].whole ? doubt * run[far] : 0;
    double with_transfers[] = {run[SW_SIDE_CPU] + totals[SW_SIDE_CPU].shared,
                               run[SW_SIDE_GPU] + totals[SW_SIDE_GPU].shared};
    with_transfers[far] += margin;
    const sw_side better =
        with_transfers[SW_SIDE_CPU] <= with_transfers[SW_SIDE_GPU] ? SW_SIDE_CPU : SW_SIDE_GPU;
    const sw_side other = other_side(better);
    if (retries(job, other, run, &totals[other])) {
        // Enough to outweigh the run and its transfers, but not a long backlog.
        job->bias[better] = 2 * (run[other] + counted * charged[other]) + run[better];
        for (uint32_t s = 0; s < job->batch.slot_count; s++)
            note_side(job, task, s, other, nodes[other]);
        return;
    }
    run[far] += margin;
    // The other side is still right when the better one has a backlog longer than the detour. Only the
    // difference matters, and none of it goes on the better side, whose worker would seem busy for that long.
    job->bias[other] = fmax(0, totals[other].detour + (other == far ? margin : 0) - totals[better].shared -
                                   counted * (charged[other] - charged[better]));
    note_choice(job, task, better, run[better] - run[other], totals[other].whole, nodes);
}
