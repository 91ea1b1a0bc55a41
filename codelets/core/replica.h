/* Finding the memory for a replica, within its node's limit. */
#ifndef SW_CORE_REPLICA_H
#define SW_CORE_REPLICA_H

#include <stddef.h>
#include <stdint.h>

/* 0 tells StarPU to evict something and ask again. */
uintptr_t sw_replica_allocate(unsigned node, size_t bytes);
void sw_replica_free(unsigned node, uintptr_t data, size_t bytes);

/* Notes a transfer, at whose end more may be evicted. */
void sw_replica_note_transfer(unsigned from, unsigned to, size_t bytes);

#endif
