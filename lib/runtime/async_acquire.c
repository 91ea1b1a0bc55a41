#include "lib/runtime/async_acquire.h"

#include "codelets/base/fp_environment.h"
#include "codelets/gpu/cuda/current_gpu.h"
#include "lib/runtime/idle.h"

void sw_errand_begin(sw_errand *errand, sw_queue *queue, sw_array *array, uint8_t access, unsigned node)
{
    *errand =
        (sw_errand){.request = {.kind = SW_REQUEST_TASK,
                                .queue = queue,
                                .arrays = &errand->use,
                                .array_count = 1,
                                .demand = sw_node_place(node) == SW_PLACE_HOST ? SW_SIDE_CPU : SW_SIDE_GPU},
                    .use = {.contents = &array->contents, .access = access},
                    .handle = array->handle,
                    .node = node};
    sw_busy_begin();
    sw_array_retain(array);
    sw_pending_lock();
    sw_pending_add(&errand->request);
    sw_pending_unlock();
}

void sw_errand_end(sw_errand *errand)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_pending_lock();
    sw_pending_finish(&errand->request);
    sw_pending_unlock();
    // StarPU may be stopped as soon as the pending list is empty.
    starpu_data_release_on_node(errand->handle, (int)errand->node);
    sw_pending_lock();
    sw_pending_remove(&errand->request);
    sw_pending_unlock();
    sw_array_unreference(sw_array_of(errand->use.contents));
    free(errand);
    sw_busy_end();
}

#ifdef SW_WITH_CUDA
/* This needs a thread: a release may free GPU memory, which CUDA's own callbacks must not do. */
static void *await_event(void *argument)
{
    sw_errand *errand = argument;
    (void)cudaEventSynchronize(errand->event);
    (void)cudaEventDestroy(errand->event);
    sw_errand_end(errand);
    return NULL;
}

static bool hand_to_thread(sw_errand *errand, cudaStream_t stream)
{
    if (cudaEventCreateWithFlags(&errand->event, cudaEventBlockingSync | cudaEventDisableTiming))
        return false;
    pthread_t thread;
    if (cudaEventRecord(errand->event, stream) || pthread_create(&thread, NULL, await_event, errand)) {
        (void)cudaEventDestroy(errand->event);
        return false;
    }
    pthread_detach(thread);
    return true;
}

void sw_errand_end_after(sw_errand *errand, int device, struct CUstream_st *stream)
{
    int previous = 0;
    (void)sw_gpu_enter(device, &previous);
    const bool busy = cudaStreamQuery(stream) == cudaErrorNotReady;
    const bool handed = busy && hand_to_thread(errand, stream);
    if (busy && !handed)
        (void)cudaStreamSynchronize(stream);
    sw_gpu_leave(previous, busy && !handed ? cudaErrorUnknown : cudaSuccess);
    if (!handed)
        sw_errand_end(errand);
}
#else
void sw_errand_end_after(sw_errand *errand, int device, struct CUstream_st *stream)
{
    (void)device;
    (void)stream;
    sw_errand_end(errand);
}
#endif
