/* A step joins its queue's open batch if that has its arrays, or is still held and can take them. Otherwise
 * it starts another, which is held while the first one runs. That inherits the arrays which keep coming back,
 * so a time loop soon needs no new task but for the limits below. */
#include "lib/runtime/batching.h"

#include "codelets/base/clock.h"
#include "codelets/base/spin.h"
#include "lib/runtime/branches.h"
#include "lib/runtime/caller.h"
#include "lib/runtime/dispatch.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/recall.h"

#include <limits.h>
#include <math.h>

enum {
    MOST_STEP_BYTES = 8 << 20,
    MOST_FRESH_BYTES = 64 << 20,
    /* A batch is placed as a whole, and steps that have never been timed may be far better elsewhere. */
    MOST_GUESSED_STEPS = 32,
    /* Steps for which an inherited array may go unused. A batch that has closed itself counts as half. */
    LONGEST_DISUSE = 1024,
    /* Bytes to fetch that are worth overlapping with the work ahead. */
    LARGE_FETCH = 1 << 20,
    /* After branches have forked, so many more are kept from joining each other. */
    BRANCHES_AFTER_FORK = 64
};

/* Microseconds of work in a batch. Whoever needs its worker or its arrays may wait that long. */
static const double longest = 10e3;
static const double longest_at_low_priority = 200;
/* What steps may lose on the slower side before they are placed again: at first about the cost of that, and
 * twice as much each time after. */
static const double least_regret = 25;
static const double most_regret = 400;
/* An idle worker starts a task within this. */
static const double longest_start = 100;

static int highest_priority = INT_MIN; /* of the queues that have submitted */

/* How steps stand to the open batch. */
typedef struct relation {
    uint32_t slots[SW_BATCH_MOST_ARRAYS];
    uint32_t new_arrays;
    uint32_t follows; /* the latest of its steps that they must, or 0 */
    bool is_covered;  /* it has all their arrays, with the access that they need */
    bool is_branch;
    /* Of the arrays that it does not cover. */
    size_t new_bytes;
    size_t fresh_bytes;
    size_t unfamiliar_bytes; /* that are read, and that the queue's work did not have last */
} relation;

static void relate(const sw_queue *queue, const sw_steps *steps, relation *found)
{
    const sw_open_batch *open = queue->open;
    found->new_arrays = found->follows = 0;
    found->new_bytes = found->fresh_bytes = found->unfamiliar_bytes = 0;
    found->is_covered = open && steps->scratch <= open->task->job.scratch;
    found->is_branch = sw_steps_are_branch(steps, !steps->is_launch);
    for (uint32_t s = 0; s < steps->array_count; s++) {
        const sw_array *array = sw_steps_array(steps, s);
        const uint8_t access = steps->arrays[s].access;
        const uint32_t slot = found->slots[s] = open ? sw_batch_slot_of(open, array) : SW_NO_SLOT;
        if (open && slot != SW_NO_SLOT) {
            const sw_last_use *use = &open->task->uses[slot];
            found->follows = (uint32_t)sw_max(found->follows, access & SW_VIEW_WRITE ? use->any : use->write);
            found->is_covered &= !(access & ~open->task->job.arrays[slot].access & SW_VIEW_WRITE);
            continue;
        }
        const size_t bytes = sw_array_bytes(array);
        found->is_covered = false;
        found->new_arrays++;
        found->new_bytes += bytes;
        found->fresh_bytes += sw_array_is_unallocated(array) ? bytes : 0;
        if ((access & SW_VIEW_READ) && (array->batched_by != queue->id || array->wrapping.with_caller))
            found->unfamiliar_bytes += bytes;
    }
}

/* Whether the steps should be placed, and may run, apart from the open batch. */
static bool are_apart(sw_queue *queue, const sw_steps *steps, const relation *found)
{
    const sw_open_batch *open = queue->open;
    const sw_task *task = open->task;
    if (!sw_placements_are_equal(&steps->placement, &task->job.placement))
        return true;
    if (sw_caller_has(task))
        return false;
    if (found->follows == 0 && open->follows_others && !task->is_placed)
        return true;
    if (found->unfamiliar_bytes >= LARGE_FETCH && steps->placement.allowed[SW_SIDE_GPU] &&
        found->follows < task->appended)
        return true;
    if (open->latest_branch == 0 || task->job.batch.completed >= open->latest_branch)
        return found->is_branch;
    if (found->is_branch && found->follows < open->latest_branch)
        queue->forks_expected = BRANCHES_AFTER_FORK;
    return found->follows < open->latest_branch || queue->forks_expected > 0;
}

/* Microseconds that a GPU needs beyond their own time, to be waited for and started again. */
static double wait_on_gpu(const sw_open_batch *open)
{
    return open->was_awaited ? 2 * sw_gpu_latency : 0;
}

/* Where a task has been placed shows only once it starts. Closing it for that doubt would keep its steps from
 * fusing with the next, so this may wait, though for less time than the task has work. NULL if it has not
 * started. */
static const sw_worker *worker_of(const sw_task *task, bool may_wait)
{
    if (may_wait) {
        const double until = sw_clock_microseconds() +
                             fmin(longest_start, sw_least_time(&task->total, &task->job.placement) / 2);
        for (unsigned turns = 0; task->job.worker == SW_NO_WORKER && sw_clock_microseconds() < until;)
            sw_spin(&turns);
    }
    const int worker = task->job.worker;
    return worker == SW_NO_WORKER ? NULL : &sw_workers[worker];
}

/* Microseconds that the steps would lose by running where the batch has been placed. */
static double regret(sw_open_batch *open, const sw_steps *steps)
{
    if (!open->worker && !open->task->is_placed)
        return 0;
    const double on_cpu =
        steps->estimate.time[SW_SIDE_CPU] - steps->estimate.time[SW_SIDE_GPU] - wait_on_gpu(open);
    if (!open->worker)
        open->worker = worker_of(open->task, open->regret + fabs(on_cpu) > open->patience);
    return !open->worker ? fabs(on_cpu) : open->worker->side == SW_SIDE_CPU ? on_cpu : -on_cpu;
}

/* Steps are fused only within a batch, so those that follow a wait stay together however long they are. */
static bool may_be_fused(const sw_open_batch *open, const sw_steps *steps)
{
    return steps->first->may_fuse_on_cpu && !open->was_awaited && open->unawaited < SW_FUSION_MOST_MEMBERS &&
           open->queue->priority >= highest_priority;
}

static bool has_room(sw_open_batch *open, const sw_steps *steps)
{
    const sw_task *task = open->task;
    if (task->appended + steps->count > SW_BATCH_MOST_STEPS ||
        task->step_bytes + steps->size > MOST_STEP_BYTES)
        return false;
    if (sw_caller_has(task))
        return true;
    const sw_placement *placement = &steps->placement;
    if (sw_least_time(&task->total, placement) + sw_least_time(&steps->estimate, placement) >
            (open->queue->priority < highest_priority ? longest_at_low_priority : longest) &&
        !may_be_fused(open, steps))
        return false;
    if (!sw_placement_has_choice(placement))
        return true;
    open->regret += regret(open, steps);
    return open->regret <= open->patience &&
           !(steps->estimate.is_guess && task->appended >= MOST_GUESSED_STEPS);
}

/* What else the steps have to wait for. */
typedef struct predecessors {
    sw_external external;
    bool are_shared;  /* the open batch waits for the same external requests */
    bool are_foreign; /* some are another queue's */
} predecessors;

static bool is_foreign(const sw_queue *queue, const sw_job_array *use)
{
    const sw_array *array = sw_array_of(use->contents);
    return array->latest_queue != queue->id && sw_array_conflicts(array, use->access);
}

static predecessors find_predecessors(const sw_queue *queue, const sw_steps *steps)
{
    for (uint32_t s = 0; s < steps->array_count; s++) {
        const sw_array *array = sw_steps_array(steps, s);
        for (const sw_open_batch *open = NULL;
             (open = sw_batch_next_user(open, array, steps->arrays[s].access));)
            if (open->queue != queue)
                sw_batches_end(open->queue);
    }
    sw_pending_lock();
    predecessors found = {.external =
                              sw_pending_external(queue->external, steps->arrays, steps->array_count)};
    found.are_shared = queue->open && sw_pending_external(queue->open->task->request.external, NULL, 0).id ==
                                          found.external.id;
    for (uint32_t s = 0; s < steps->array_count; s++)
        found.are_foreign |= is_foreign(queue, &steps->arrays[s]);
    sw_pending_unlock();
    return found;
}

static uint32_t add_array(sw_open_batch *open, const sw_job_array *use)
{
    return sw_array_of(use->contents)->open_slots[open->number] = sw_task_add_array(open->task, use);
}

static size_t bytes_of(const sw_task *task)
{
    return sw_max(task->job.bytes[SW_SIDE_CPU], task->job.bytes[SW_SIDE_GPU]) +
           sw_scratch_size(task->job.scratch);
}

/* Makes a held batch cover the steps, if it can. */
static bool widen(sw_open_batch *open, const sw_steps *steps, relation *found)
{
    sw_task *task = open->task;
    if (task->request.array_count + found->new_arrays > SW_BATCH_MOST_ARRAYS ||
        bytes_of(task) + found->new_bytes + sw_scratch_size(steps->scratch) > sw_batch_most_bytes() ||
        (found->fresh_bytes > 0 && open->fresh_bytes + found->fresh_bytes > MOST_FRESH_BYTES &&
         !sw_caller_has(task)) ||
        !sw_task_reserve_arrays(task, found->new_arrays))
        return false;
    for (uint32_t s = 0; s < steps->array_count; s++) {
        if (found->slots[s] == SW_NO_SLOT)
            found->slots[s] = add_array(open, &steps->arrays[s]);
        else if (steps->arrays[s].access & ~task->job.arrays[found->slots[s]].access & SW_VIEW_WRITE)
            sw_task_allow_writing(task, found->slots[s]);
    }
    open->fresh_bytes += found->fresh_bytes;
    task->job.scratch = sw_max(task->job.scratch, steps->scratch);
    return true;
}

static bool append(sw_open_batch *open, const sw_steps *steps, const uint32_t *slots, bool is_branch)
{
    if (!sw_task_append(open->task, steps, slots, open->was_awaited))
        return false;
    if (open->task->appended > steps->count && sw_placement_has_choice(&steps->placement))
        open->task->total.time[SW_SIDE_GPU] += wait_on_gpu(open);
    open->unawaited = (open->was_awaited ? 0 : open->unawaited) + steps->count;
    open->was_awaited = false;
    if (is_branch) {
        open->latest_branch = open->task->appended;
        open->queue->forks_expected -= open->queue->forks_expected > 0;
    }
    return true;
}

/* The steps before the successor's for which something has gone unused. */
static uint32_t disuse(const sw_task *task, const sw_last_use *use, bool has_closed_itself)
{
    if (use->any == 0)
        return use->unused_for + task->appended + (has_closed_itself ? LONGEST_DISUSE / 2 : 0);
    return task->appended - (uint32_t)sw_min(use->any, task->appended);
}

static bool is_heritable(const sw_queue *queue, const sw_task *from, uint32_t slot, bool has_closed_itself)
{
    const sw_array *array = sw_task_array(from, slot);
    if (!from->uses[slot].recurs || disuse(from, &from->uses[slot], has_closed_itself) >= LONGEST_DISUSE ||
        (sw_array_returns_at_waits(array) && array->wrapping.with_caller) || array->contents.marked)
        return false;
    const sw_job_array *use = &from->job.arrays[slot];
    return !is_foreign(queue, use) && sw_pending_external((sw_external){0}, use, 1).id == 0;
}

/* Gives a new batch the arrays that its predecessor's steps keep coming back to. It takes wrapped memory only
 * with all the rest, so that any wait which covers the predecessor covers it too. */
static void inherit(sw_open_batch *open, const sw_task *from, bool has_closed_itself)
{
    sw_task *task = open->task;
    const uint32_t count = from->request.array_count;
    if (task->request.array_count + count > SW_BATCH_MOST_ARRAYS * 3 / 4 ||
        bytes_of(task) + bytes_of(from) > sw_batch_most_bytes() || !sw_task_reserve_arrays(task, count))
        return;
    bool heritable[SW_BATCH_MOST_ARRAYS];
    bool takes_all = true;
    sw_pending_lock();
    for (uint32_t s = 0; s < count; s++) {
        const sw_array *array = sw_task_array(from, s);
        heritable[s] = !array->destroyed && is_heritable(open->queue, from, s, has_closed_itself);
        takes_all &= heritable[s] || array->destroyed;
    }
    sw_pending_unlock();
    for (uint32_t s = 0; s < count; s++) {
        const sw_array *array = sw_task_array(from, s);
        if (!heritable[s] || (!takes_all && sw_array_returns_at_waits(array)))
            continue;
        const sw_job_array use = {.contents = from->job.arrays[s].contents,
                                  .capacity = array->capacity,
                                  .access = from->job.arrays[s].access | SW_VIEW_READ};
        uint32_t slot = sw_batch_slot_of(open, array);
        if (slot == SW_NO_SLOT)
            slot = add_array(open, &use);
        else if (use.access & ~task->job.arrays[slot].access & SW_VIEW_WRITE)
            sw_task_allow_writing(task, slot);
        task->uses[slot].unused_for = disuse(from, &from->uses[s], has_closed_itself);
    }
    task->scratch_use.unused_for = disuse(from, &from->scratch_use, has_closed_itself);
    if (task->scratch_use.unused_for < LONGEST_DISUSE)
        task->job.scratch = sw_max(task->job.scratch, from->job.scratch);
    task->job.forecast = from->total;
}

static bool open_another(sw_queue *queue, const sw_steps *steps, const relation *found,
                         const predecessors *before, bool continues)
{
    sw_task *task = sw_task_create(steps);
    if (!task)
        return false;
    const bool was_awaited = !queue->open || queue->open->was_awaited;
    const bool follows_others =
        before->are_foreign || (continues && queue->open->follows_others && !queue->open->task->is_placed);
    const double patience = !continues ? least_regret
                            : queue->open->regret > queue->open->patience
                                ? fmin(2 * queue->open->patience, most_regret)
                                : queue->open->patience;
    sw_task *previous = continues ? sw_task_retain(queue->open->task) : NULL;
    const bool has_closed_itself = previous && sw_batch_is_closed(&previous->job.batch);
    sw_open_batch *open = sw_batch_open(queue, task);
    open->was_awaited = was_awaited;
    open->follows_others = follows_others;
    open->patience = patience;
    open->fresh_bytes = found->fresh_bytes;
    sw_task_begin(task, queue, steps, before->external, false);
    for (uint32_t s = 0; s < steps->array_count; s++)
        add_array(open, &steps->arrays[s]);
    (void)append(open, steps, NULL, found->is_branch);
    if (before->external.id == 0 && sw_caller_adopt(task)) {
        // It is left for the next wait.
    } else if (previous) {
        if (before->external.id == 0 && !follows_others)
            inherit(open, previous, has_closed_itself);
        sw_task_dispatch_after(task, previous);
    } else {
        sw_task_dispatch(task);
    }
    sw_task_release(previous);
    return true;
}

static bool would_run_ahead(const sw_queue *queue, const sw_steps *steps)
{
    for (uint32_t s = 0; s < steps->array_count; s++)
        if (sw_array_is_unallocated(sw_steps_array(steps, s)))
            return sw_lookahead_is_exceeded(queue);
    return false;
}

void sw_batches_add_alone(sw_queue *queue, const sw_steps *steps, sw_task *task,
                          const starpu_data_handle_t *handles)
{
    sw_recall_settle();
    // A callback follows the whole queue, and so whatever the queue's latest task waits for.
    const sw_external latest =
        steps->after_queue && queue->open ? queue->open->task->request.external : (sw_external){0};
    sw_batches_end(queue);
    sw_external external = find_predecessors(queue, steps).external;
    external = external.id == 0 ? latest : external;
    sw_task_begin(task, queue, steps, external, !handles && would_run_ahead(queue, steps));
    for (uint32_t s = 0; s < steps->array_count; s++)
        sw_task_add_array(task, &steps->arrays[s]);
    (void)sw_task_append(task, steps, NULL, true);
    sw_batch_close(&task->job.batch);
    sw_task_dispatch_on(task, handles);
}

/* Where a batch is closed meanwhile, or has no memory for them, the steps start another. */
static bool add_to_batch(sw_queue *queue, const sw_steps *steps)
{
    relation found;
    relate(queue, steps, &found);
    sw_open_batch *open = queue->open;
    const bool is_near = open && !are_apart(queue, steps, &found);
    const bool fits = is_near && has_room(open, steps) && sw_task_reserve_steps(open->task, steps->size);
    // A step that follows one of the batch's waits for all that the batch does.
    if (fits && found.is_covered && (found.follows > 0 || open->task->request.external.id == 0) &&
        append(open, steps, found.slots, found.is_branch))
        return true;
    const predecessors before = find_predecessors(queue, steps);
    const bool continues = is_near && before.are_shared && !before.are_foreign;
    if (continues && fits && open->task->is_held && widen(open, steps, &found))
        return append(open, steps, found.slots, found.is_branch);
    if (sw_recall_task()) {
        sw_recall_settle();
        return add_to_batch(queue, steps);
    }
    return open_another(queue, steps, &found, &before, continues);
}

bool sw_batches_add(sw_queue *queue, const sw_steps *steps)
{
    if (!sw_recall_concerns_queue(queue))
        sw_recall_settle();
    if (queue->priority > highest_priority && queue != queue->runner->housekeeping)
        highest_priority = queue->priority;
    if (steps->stands_alone || steps->array_count > SW_BATCH_MOST_ARRAYS ||
        queue == queue->runner->housekeeping || would_run_ahead(queue, steps)) {
        sw_task *task = sw_task_create(steps);
        if (task)
            sw_batches_add_alone(queue, steps, task, NULL);
        return task != NULL;
    }
    const bool is_watched = sw_caller_is_watching(queue);
    if (is_watched)
        sw_caller_note_gap(queue);
    const bool is_added = add_to_batch(queue, steps);
    if (is_watched)
        sw_caller_note_submission(queue);
    return is_added;
}

void sw_batches_forget(sw_queue *queue)
{
    sw_batches_end(queue);
    if (queue->priority == highest_priority)
        highest_priority = INT_MIN;
}
