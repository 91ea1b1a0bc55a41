#include "lib/runtime/async_acquire.h"

#include "codelets/base/fp_environment.h"
#include "codelets/gpu/gpu.h"
#include "codelets/starpu/release.h"
#include "lib/base/threads.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/open_batch.h"

sw_acquire sw_acquire_of(sw_array *array, uint8_t access, unsigned node)
{
    return (sw_acquire){.request = {.array_count = 1,
                                    .demand = node == SW_EVERY_NODE ? SW_DEMAND_EITHER : sw_node_side(node)},
                        .use = {.contents = &array->contents, .access = access},
                        .node = node};
}

static void count_down(void *argument)
{
    sw_acquire *acquire = argument;
    if (--acquire->awaited == 0)
        acquire->callback(acquire);
}

void sw_async_add(sw_acquire *acquire, sw_queue *queue, bool after_events)
{
    acquire->request.kind = SW_REQUEST_TASK;
    acquire->request.queue = queue;
    acquire->request.arrays = &acquire->use;
    sw_busy_begin();
    sw_array_retain(sw_array_of(acquire->use.contents));
    sw_pending_lock();
    sw_pending_add(&acquire->request);
    struct starpu_task *barrier = after_events ? sw_pending_barrier_task(queue) : NULL;
    struct starpu_task *follower = barrier ? starpu_task_create() : NULL;
    if (follower) {
        follower->callback_func = count_down;
        follower->callback_arg = acquire;
        acquire->awaited++;
        starpu_task_declare_deps_array(follower, 1, &barrier);
    }
    sw_pending_unlock();
    if (follower)
        sw_sync_task_submit(follower);
}

void sw_async_acquire(sw_acquire *acquire, sw_queue *queue, bool after_events, void (*callback)(sw_acquire *))
{
    sw_batches_leave(sw_array_of(acquire->use.contents), acquire->use.access);
    sw_batches_end(queue);
    acquire->handle = sw_handle_use(sw_array_of(acquire->use.contents));
    acquire->callback = callback;
    acquire->awaited = 1;
    sw_async_add(acquire, queue, after_events);
    starpu_data_acquire_on_node_cb(acquire->handle, (int)acquire->node, sw_starpu_mode(acquire->use.access),
                                   count_down, acquire);
}

void sw_async_release(sw_acquire *acquire, sw_failure *failure)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_request *request = &acquire->request;
    sw_pending_lock();
    sw_pending_finish(request);
    sw_pending_unlock();
    // StarPU may be stopped as soon as nothing is pending.
    sw_data_release(acquire->handle, (int)acquire->node);
    sw_pending_lock();
    if (failure)
        sw_failures_add(&request->queue->failures, failure,
                        (sw_position){.sequence = request->sequence, .reports = request->reports});
    sw_pending_remove(request);
    sw_pending_unlock();
    sw_array_unreference(sw_array_of(acquire->use.contents));
    free(acquire);
    sw_busy_end();
}

/* This needs a thread: a release may free GPU memory, which a stream's own callbacks must not do. */
static void *await_event(void *argument)
{
    sw_acquire *acquire = argument;
    sw_gpu.await(acquire->event);
    sw_gpu.destroy_event(acquire->event);
    sw_async_release(acquire, NULL);
    return NULL;
}

void sw_async_release_after(sw_acquire *acquire, int device, sw_stream stream)
{
    acquire->event = sw_gpu.fence(device, stream);
    pthread_t thread;
    if (!acquire->event)
        sw_async_release(acquire, NULL);
    else if (sw_thread_start(&thread, await_event, acquire) == 0)
        pthread_detach(thread);
    else
        await_event(acquire);
}
