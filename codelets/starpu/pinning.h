/* Deciding when host memory is worth page-locking for transfers to and from a GPU. */
#ifndef SW_STARPU_PINNING_H
#define SW_STARPU_PINNING_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sw_pinning {
    bool page_locked;      /* a GPU can copy the memory at the bus's speed */
    bool locked_here;      /* and it was this library that locked it */
    size_t pageable_bytes; /* moved so far without that */
} sw_pinning;

/* Notes that `bytes` of the `size` at `data` are about to cross the bus, and locks them all once that pays.
 */
void sw_pin_if_it_pays(sw_pinning *host, void *data, size_t size, size_t bytes);

/* Undoes that. Memory that the user locked stays locked. */
void sw_unpin(sw_pinning *host, void *data);

#endif
