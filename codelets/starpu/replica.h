/* Finding the memory for a replica, within its node's limit, and page-locking it once that pays. */
#ifndef SW_STARPU_REPLICA_H
#define SW_STARPU_REPLICA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False tells StarPU to evict something and ask again. It would do so for ever, so once that is of no use
 * this gives true with a `data` of 0. The node is charged for such a replica all the same. */
bool sw_replica_allocate(unsigned node, size_t bytes, uintptr_t *data);

/* Tries again to find the memory for such a replica. */
uintptr_t sw_replica_retry(unsigned node, size_t bytes);

void sw_replica_free(unsigned node, uintptr_t data, size_t bytes);

/* Whether the host would give that much memory now, or can make room for it. */
bool sw_replica_host_has_room(size_t bytes);

/* Notes a transfer, at whose end more may be evicted. */
void sw_replica_note_transfer(unsigned from, unsigned to, size_t bytes);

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
