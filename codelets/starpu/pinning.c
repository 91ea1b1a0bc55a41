#include "codelets/starpu/pinning.h"

#include "codelets/gpu/gpu.h"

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
    if (!sw_gpu.pin(SW_CURRENT_GPU, data, size))
        host->page_locked = host->locked_here = true;
}

void sw_unpin(sw_pinning *host, void *data)
{
    if (host->locked_here) {
        (void)sw_gpu.unpin(SW_ANY_GPU, data);
        host->page_locked = host->locked_here = false;
    }
}
