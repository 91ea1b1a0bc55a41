/* The small parts of the private interface. */
#include "lib/private/private.h"

#include "codelets/exact_sum/exact_sum.h"
#include "lib/placement/engine.h"
#include "lib/profile/recorder.h"
#include "lib/runtime/pending.h"

void sw_private_set_call_error(const sw_submission *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sw_set_error_from_list(format, arguments);
    va_end(arguments);
    sw_set_error("%s: %s", sw_label_phrase(&call->label).text, sw_last_error());
}

sw_status sw_private_begin(sw_submission *call, const char *function, sw_queue *queue,
                           const sw_runner *runner)
{
    sw_op op;
    sw_op_begin(&op, queue, function, NULL);
    *call = (sw_submission){
        .queue = queue, .label = op.label, .waits = queue && queue->synchronous && !queue->recording};
    if (!queue || op.status != SW_OK)
        return op.status;
    if (runner && queue->runner != runner)
        return SW_REFUSE(call, SW_ERROR_ARGUMENT,
                         "the queue belongs to another runner than the communicator");
    return SW_OK;
}

sw_status sw_private_sum_exactly(const sw_submission *call, sw_array *sums, sw_array *src)
{
    sw_op op;
    sw_call_begin_op(call, &op, &sw_exact_sum_codelet);
    sw_op_array(&op, "the partial sum", sums, SW_WRITE, SW_RULE_FIXED, 1);
    sw_op_array(&op, "the source", src, SW_READ, SW_RULE_COUNT, 0);
    sw_queue_wait_later(true);
    const sw_status status = sw_op_submit(&op);
    sw_queue_wait_later(false);
    return status;
}

sw_status sw_private_list_cores(int *processors, int *count)
{
    sw_layout layout;
    hwloc_topology_t topology = NULL;
    SW_TRY(sw_topology_load(&topology));
    const sw_status status =
        sw_layout_plan(&layout, topology, &(sw_layout_request){.team_size = SW_TEAM_ALL_CORES});
    hwloc_topology_destroy(topology);
    SW_TRY(status);
    *count = layout.core_count;
    memcpy(processors, layout.processors, sizeof layout.processors);
    return SW_OK;
}

int sw_private_only_gpu(void)
{
    const sw_worker *worker = sw_the_engine.gpu_count == 1 ? sw_worker_find(SW_SIDE_GPU, -1) : NULL;
    return worker ? worker->number : -1;
}

void sw_private_use_gpu(int gpu)
{
    (void)sw_gpu.set_current(gpu);
}

const char *sw_private_copy(int gpu, void *to, const void *from, size_t bytes)
{
    sw_gpu_error error = sw_gpu.copy(gpu, to, from, bytes, sw_gpu.thread_stream);
    if (!error)
        error = sw_gpu.synchronize(gpu, sw_gpu.thread_stream);
    return error ? sw_gpu.error_text(error) : NULL;
}

void sw_private_set_rank(int rank, int64_t epoch)
{
    sw_recorders_set_rank(rank, epoch);
}

void sw_private_add_destroy_hook(sw_runner *runner, sw_destroy_hook *hook)
{
    sw_order_lock();
    sw_list_append(&runner->destroy_hooks, &hook->in_runner);
    sw_order_unlock();
}

void sw_private_remove_destroy_hook(sw_destroy_hook *hook)
{
    sw_order_lock();
    sw_list_remove(&hook->in_runner);
    sw_order_unlock();
}
