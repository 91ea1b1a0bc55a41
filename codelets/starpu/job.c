#include "codelets/starpu/job.h"

#include "codelets/base/races.h"
#include "codelets/starpu/observer.h"

#include <math.h>

bool sw_job_suits(const sw_job *job, const sw_worker *worker)
{
    const int only = job->placement.number[worker->side];
    return worker->usable && job->placement.allowed[worker->side] && (only < 0 || only == worker->number) &&
           job->bytes[worker->side] <= worker->memory;
}

double sw_step_work(const sw_codelet *codelet, const sw_step *step, sw_side side)
{
    if (codelet->work)
        return codelet->work(step, side);
    double bytes = 0;
    for (uint32_t v = 0; v < step->view_count; v++)
        bytes += sw_views(step)[v].item_size;
    return (double)step->count * (bytes > 0 ? bytes : sizeof(double));
}

void sw_job_load_slots(sw_job *job)
{
    for (uint32_t s = 0; s < job->slot_count; s++) {
        const sw_contents *contents = job->arrays[s].contents;
        job->slots[s].length = contents->length;
        job->slots[s].marked = contents->marked;
        job->slots[s].facts = job->arrays[s].exposed ? 0 : contents->facts;
        job->met_marks |= job->slots[s].marked;
    }
}

void sw_job_estimate(sw_job *job)
{
    if (job->step_count != 1)
        return;
    const sw_job_step *only = job->steps;
    sw_job_load_slots(job);
    sw_step_begin(only->step, job->slots);
    for (sw_side side = 0; side < SW_SIDE_COUNT; side++)
        job->work[side] = only->step->halt ? 0 : sw_step_work(only->codelet, only->step, side);
}

static void prefetch_managed(const sw_job *job, uint32_t slot)
{
    sw_contents *contents = job->arrays[slot].contents;
    const int place = sw_node_place(sw_workers[job->worker].node);
    sw_stream stream = place == SW_PLACE_HOST ? NULL : sw_gpu_driver.stream();
    const uint64_t items =
        job->arrays[slot].access & SW_VIEW_WRITE ? job->slots[slot].capacity : job->slots[slot].length;
    sw_managed_follow(&contents->managed, items * contents->item_size, place, stream);
}

static char *take_buffer(sw_job *job, void *buffers[], uint32_t number, uint8_t access)
{
    sw_buffer *buffer = buffers[number];
    const bool is_ours = number == job->slot_count || !job->arrays[number].contents->adopted;
    if (is_ours && !sw_buffer_is_usable(buffer, sw_workers[job->worker].node, access & SW_VIEW_READ,
                                        access & SW_VIEW_WRITE)) {
        job->missing.bytes = buffer->bytes;
        job->missing.buffer = number;
        job->missing.lost = !buffer->unallocated;
    }
    return sw_buffer_data(buffer);
}

char *sw_job_enter(sw_job *job, int worker, void *buffers[])
{
    job->worker = worker;
    job->start = starpu_timing_now();
    job->rounds = 1;
    job->transfers_before = sw_transfer_count;
    if (job->begin_round)
        job->begin_round(job);
    sw_job_load_slots(job);
    sw_workers[job->worker].running++;
    for (uint32_t s = 0; s < job->slot_count; s++) {
        SW_PASS_THROUGH(job->arrays[s].contents);
        job->slots[s].data = take_buffer(job, buffers, s, job->arrays[s].access);
        if (job->arrays[s].contents->managed.follows_work)
            prefetch_managed(job, s);
    }
    return job->has_scratch ? take_buffer(job, buffers, job->slot_count, SW_VIEW_WRITE) : NULL;
}

static void collect_from_gpu(sw_job *job)
{
    const sw_outcome refused = {.failure = job->gpu_error};
    if (job->missing.bytes)
        for (uint32_t i = 0; i < job->step_count; i++)
            job->steps[i].outcome = (sw_outcome){.failure = 1};
    else if (job->group)
        job->group_methods->collect(job);
    else
        job->steps->outcome = job->gpu_error ? refused : *job->pinned_outcome;
    // The launch planned a group's steps before their outcomes were known, so they are planned again.
    sw_job_load_slots(job);
    for (sw_job_step *done = job->steps; done < job->steps + job->step_count; done++) {
        sw_step_begin(done->step, job->slots);
        sw_step_end(done->step, &done->outcome, job->slots);
        job->failed |= sw_step_failed(done->step, &done->outcome);
    }
}

static void publish(const sw_job *job)
{
    for (uint32_t s = 0; s < job->slot_count; s++) {
        sw_contents *contents = job->arrays[s].contents;
        const sw_slot *slot = &job->slots[s];
        SW_PASS_THROUGH(contents);
        if (job->arrays[s].access & SW_VIEW_WRITE) {
            // Most writes change none of these, and submitting threads read the same cache line.
            if (contents->length == slot->length && contents->extent == slot->length &&
                contents->marked == slot->marked && contents->facts == slot->facts)
                continue;
            atomic_store_explicit(&contents->length, slot->length, memory_order_release);
            atomic_store_explicit(&contents->extent, slot->length, memory_order_release);
            atomic_store_explicit(&contents->marked, slot->marked, memory_order_release);
            atomic_store_explicit(&contents->facts, slot->facts, memory_order_release);
        } else if (slot->facts & ~contents->facts) {
            contents->facts |= slot->facts;
        }
    }
}

void sw_job_turn_round(sw_job *job)
{
    collect_from_gpu(job);
    publish(job);
}

void sw_job_finish(sw_job *job)
{
    sw_worker *worker = &sw_workers[job->worker];
    worker->running--;
    if (worker->side == SW_SIDE_GPU) {
        // Its end is when its worker sees it done, and it cannot have begun before the job ahead ended.
        job->end = starpu_timing_now();
        job->start = fmax(job->start, worker->busy_until);
        worker->busy_until = job->end;
        // A copy of pageable memory keeps the worker from looking.
        job->unrepresentative |= sw_transfer_count != job->transfers_before;
        collect_from_gpu(job);
    }
    publish(job);

    const bool whole_team = worker->side == SW_SIDE_GPU || job->placement.threads == 0;
    if (whole_team && !job->failed && !job->unrepresentative)
        sw_model_learn(job->model, worker->side, worker->cores.count, job->work[worker->side],
                       (job->end - job->start) / job->rounds);
}
