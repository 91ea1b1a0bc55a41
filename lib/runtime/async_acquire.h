/* An errand is pending work on one array that occupies no worker: a prefetch, or the work that a stream still
 * holds when an array is released. StarPU knows it as an acquire, and waits know it as a task. */
#ifndef SW_RUNTIME_ASYNC_ACQUIRE_H
#define SW_RUNTIME_ASYNC_ACQUIRE_H

#include "lib/runtime/pending.h"

typedef struct sw_errand {
    sw_request request;
    sw_job_array use;
    starpu_data_handle_t handle;
    unsigned node;
    struct CUevent_st *event;
} sw_errand;

/* Order lock. Enters an errand from malloc() in the pending list. The caller acquires the handle on `node`.
 */
void sw_errand_begin(sw_errand *errand, sw_queue *queue, sw_array *array, uint8_t access, unsigned node);

/* Releases the handle, and frees the errand. */
void sw_errand_end(sw_errand *errand);

/* Does that once the work now in a stream of `device` has ended, and returns without waiting if it can. */
void sw_errand_end_after(sw_errand *errand, int device, struct CUstream_st *stream);

#endif
