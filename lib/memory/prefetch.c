/* Bringing an array to a place ahead of its use. */
#include "lib/base/closed.h"
#include "lib/memory/device.h"
#include "lib/runtime/array.h"
#include "lib/runtime/async_acquire.h"
#include "lib/runtime/queue.h"
#include "lib/runtime/wait.h"

/* StarPU has moved the items by now, unless they are used in place. */
static void on_acquired(sw_acquire *acquire)
{
    sw_contents *contents = acquire->use.contents;
    sw_managed *managed = &contents->managed;
    if (managed->data && contents->length > 0) {
        const int place = sw_node_place(acquire->node);
        managed->place = place;
        const int device = place == SW_PLACE_HOST ? managed->device : place;
        (void)sw_gpu.prefetch(device, managed->data, contents->length * contents->item_size, place,
                              sw_gpu.thread_stream);
        sw_async_release_after(acquire, device, sw_gpu.thread_stream);
        return;
    }
    sw_async_release(acquire, NULL);
}

/* Order lock. */
static sw_status submit(const char *function, sw_queue *queue, sw_array *array, unsigned node)
{
    SW_TRY(sw_array_check_fit(function, array, node));
    SW_TRY(sw_kin_prepare(queue, array, SW_VIEW_READ));
    if (!array->written)
        return SW_OK;
    sw_acquire *acquire = malloc(sizeof *acquire);
    if (!acquire)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    *acquire = sw_acquire_of(array, SW_VIEW_READ, node);
    sw_async_acquire(acquire, queue, false, on_acquired);
    return SW_OK;
}

sw_status sw_prefetch(sw_queue *queue, sw_array *array, int place)
{
    SW_REQUIRE(queue);
    SW_REQUIRE(array);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    if (array->runner != queue->runner)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the array belongs to another runner than the queue", __func__);
    unsigned node = STARPU_MAIN_RAM;
    if (place != SW_HOST)
        SW_TRY(sw_gpu_node(__func__, place, &node));
    sw_pending_throttle();
    sw_order_lock();
    const sw_status status = submit(__func__, queue, array, node);
    sw_order_unlock();
    return status == SW_OK ? sw_queue_after_submission(queue) : status;
}
