#include "codelets/starpu/pinning.h"

#include "codelets/gpu/cuda/current_gpu.h"

#ifdef SW_WITH_CUDA
enum {
    /* Smaller arrays gain too little, and share their pages with other data. */
    SMALLEST_PINNED = 256 * 1024,
    /* Locking costs about as much as this many pageable transfers lose. Waiting that long never costs more
     * than twice the best choice, and an array that crosses once or twice never pays for it. */
    TRANSFERS_TO_REPAY = 3
};

void sw_pin_if_it_pays(sw_pinning *host, void *data, size_t size, size_t bytes)
{
    if (host->page_locked || size < SMALLEST_PINNED)
        return;
    if (host->pageable_bytes / TRANSFERS_TO_REPAY < size) {
        host->pageable_bytes += bytes;
        return;
    }
    host->pageable_bytes = 0;
    if (cudaHostRegister(data, size, cudaHostRegisterPortable) == cudaSuccess)
        host->page_locked = host->locked_here = true;
    else
        (void)cudaGetLastError();
}

void sw_unpin(sw_pinning *host, void *data)
{
    if (host->locked_here) {
        int previous = 0;
        const cudaError_t error = sw_gpu_enter_any(&previous);
        sw_gpu_leave(previous, error ? error : cudaHostUnregister(data));
        host->page_locked = host->locked_here = false;
    }
}

#else

void sw_pin_if_it_pays(sw_pinning *host, void *data, size_t size, size_t bytes)
{
    (void)data;
    (void)size;
    host->pageable_bytes += bytes;
}

void sw_unpin(sw_pinning *host, void *data)
{
    (void)data;
    host->pageable_bytes = 0;
}

#endif
