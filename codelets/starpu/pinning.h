/* Deciding when host memory is worth page-locking for transfers to and from a GPU. */
#ifndef SW_STARPU_PINNING_H
#define SW_STARPU_PINNING_H

#include "codelets/starpu/buffer.h"

/* Notes that `bytes` of a host replica are about to cross the bus, and locks it once that pays. */
void sw_buffer_before_bus_transfer(sw_buffer *host, size_t bytes);

/* Undoes that. Memory that the user locked stays locked. */
void sw_buffer_unpin(sw_buffer *host);

#endif
