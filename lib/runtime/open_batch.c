#include "lib/runtime/open_batch.h"

#include "lib/runtime/dispatch.h"
#include "lib/runtime/recall.h"

static sw_open_batch batches[SW_MOST_OPEN_BATCHES];
static unsigned used; /* the rest have never been */

void sw_batch_seal(const sw_open_batch *open)
{
    sw_task *task = open->task;
    sw_batch_close(&task->job.batch);
    if (task->appended > 1 && task->request.more_steps == 0 && !task->has_ended) {
        sw_pending_lock();
        if (!task->has_ended)
            sw_pending_weigh(&task->request, task->appended);
        sw_pending_unlock();
    }
    sw_task_dispatch(task);
}

void sw_batches_end(sw_queue *queue)
{
    if (sw_recall_concerns_queue(queue))
        sw_recall_settle();
    sw_open_batch *open = queue->open;
    if (!open)
        return;
    sw_batch_seal(open);
    sw_task_release(open->task);
    *open = (sw_open_batch){0};
    queue->open = NULL;
}

sw_open_batch *sw_batch_open(sw_queue *queue, sw_task *task)
{
    static uint64_t opened;
    sw_batches_end(queue);
    sw_open_batch *oldest = batches;
    for (sw_open_batch *next = batches; next < batches + SW_MOST_OPEN_BATCHES; next++)
        oldest = next->opened_at < oldest->opened_at ? next : oldest;
    if (oldest->task)
        sw_batches_end(oldest->queue);
    *oldest = (sw_open_batch){.task = sw_task_retain(task),
                              .queue = queue,
                              .number = (unsigned)(oldest - batches),
                              .opened_at = ++opened};
    used = (unsigned)sw_max(used, oldest->number + 1);
    return queue->open = oldest;
}

sw_open_batch *sw_batch_next_user(const sw_open_batch *previous, const sw_array *array, uint8_t access)
{
    for (sw_open_batch *open = batches + (previous ? previous - batches + 1 : 0); open < batches + used;
         open++) {
        const uint32_t slot = open->task ? sw_batch_slot_of(open, array) : SW_NO_SLOT;
        if (slot != SW_NO_SLOT && ((open->task->job.arrays[slot].access | access) & SW_VIEW_WRITE))
            return open;
    }
    return NULL;
}

void sw_batches_close(const sw_array *array, uint8_t access)
{
    if (sw_recall_concerns_array(array))
        sw_recall_settle();
    for (const sw_open_batch *open = NULL; (open = sw_batch_next_user(open, array, access));)
        sw_batch_seal(open);
}

void sw_batches_leave(sw_array *array, uint8_t access)
{
    if (sw_recall_concerns_array(array))
        sw_recall_settle();
    for (const sw_open_batch *open = NULL; (open = sw_batch_next_user(open, array, access));) {
        sw_batches_end(open->queue);
        array->batched_by = 0;
    }
}

static bool is_done_with(const sw_request *request, const sw_array *array, uint8_t access)
{
    for (uint32_t s = 0; s < request->array_count; s++)
        if (request->arrays[s].contents == &array->contents &&
            ((request->arrays[s].access | access) & SW_VIEW_WRITE))
            return request->is_batch && !request->is_external &&
                   sw_task_is_done_with(SW_CONTAINER(request, sw_task, request), s, access);
    return true;
}

bool sw_batches_are_done_with(const sw_array *array, uint8_t access)
{
    for (const sw_link *link = sw_pending_requests.previous; link != &sw_pending_requests;
         link = link->previous)
        if (!is_done_with(SW_CONTAINER(link, sw_request, in_pending), array, access))
            return false;
    return true;
}
