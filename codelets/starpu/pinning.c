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

void sw_buffer_before_bus_transfer(sw_buffer *host, size_t bytes)
{
    if (host->page_locked || host->bytes < SMALLEST_PINNED)
        return;
    if (host->pageable_bytes / TRANSFERS_TO_REPAY < host->bytes) {
        host->pageable_bytes += bytes;
        return;
    }
    host->pageable_bytes = 0;
    if (cudaHostRegister(sw_buffer_data(host), host->bytes, cudaHostRegisterPortable) == cudaSuccess)
        host->page_locked = host->locked_here = true;
    else
        (void)cudaGetLastError();
}

void sw_buffer_unpin(sw_buffer *host)
{
    if (host->locked_here) {
        int previous = 0;
        const cudaError_t error = sw_gpu_enter_any(&previous);
        sw_gpu_leave(previous, error ? error : cudaHostUnregister(sw_buffer_data(host)));
        host->page_locked = host->locked_here = false;
    }
}

#else

void sw_buffer_before_bus_transfer(sw_buffer *host, size_t bytes)
{
    host->pageable_bytes += bytes;
}

void sw_buffer_unpin(sw_buffer *host)
{
    host->pageable_bytes = 0;
}

#endif
