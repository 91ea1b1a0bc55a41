/* An array as StarPU sees it: a data interface with a 64-bit capacity, of which only the live prefix moves.
 */
#ifndef SW_STARPU_BUFFER_H
#define SW_STARPU_BUFFER_H

#include "codelets/gpu/managed.h"
#include "codelets/starpu/replica.h"

#include <starpu.h>
#include <stdatomic.h>
#include <stdbool.h>

/* What all replicas of an array share. StarPU's ordering of tasks protects it; the fields are atomic for
 * those who only estimate from it. */
typedef struct sw_contents {
    _Atomic uint64_t length;
    /* Items that a transfer must move. StarPU may start one before a GPU task's result has been read, so a
     * writer raises this to a bound before it runs, and it returns to the length afterwards. */
    _Atomic uint64_t extent;
    atomic_bool marked;
    _Atomic uint8_t facts;
    bool adopted; /* its handle is the application's vector, whose replicas are no sw_buffer */
    size_t item_size;
    sw_managed managed;
    struct sw_usage *usage; /* for whoever places its tasks */
    /* Called when a handle on these contents is gone. */
    void (*unregistered)(struct sw_contents *contents);
} sw_contents;

/* One replica. It starts as a StarPU vector does, so that one codelet can take either. */
typedef struct sw_buffer {
    struct starpu_vector_interface vector;
    size_t bytes;
    uint64_t capacity;
    sw_contents *contents; /* NULL for scratch memory */
    bool in_place;         /* every node uses `data` itself, and nothing moves */
    bool unallocated;      /* StarPU takes it for allocated, but there was no memory */
    bool lost;             /* StarPU takes it for valid, but its items could not be brought here */
    sw_pinning pinning;
} sw_buffer;

/* The address in a codelet's buffer, which is one of ours or a StarPU vector. */
static inline char *sw_buffer_data(const void *interface)
{
    return (char *)((const struct starpu_vector_interface *)interface)->ptr;
}

/* Registers `buffer`, whose `vector.ptr` lies on memory node `home`. With a `home` of -1, replicas are
 * allocated when needed; those of a `recycled` handle go to StarPU's cache afterwards, for another of the
 * same size. */
starpu_data_handle_t sw_buffer_register(const sw_buffer *buffer, int home, bool recycled);

/* Waits until every handle is unregistered. That is put off while one is being written to disk, and StarPU's
 * shutdown would free its memory meanwhile. */
void sw_buffer_wait_for_none(void);

/* The replica on a node. Its address is stable only while the handle is acquired there. */
sw_buffer *sw_buffer_on_node(starpu_data_handle_t handle, unsigned node);

/* For one who has been granted the replica on `node`: whether it has memory and, if it is read, its items. A
 * writer gets another try at the memory. */
bool sw_buffer_is_usable(sw_buffer *buffer, unsigned node, bool reads, bool writes);

/* Transfers that have been started. */
extern atomic_uint sw_transfer_count;

/* Gives the interfaces their numbers, the first time that it is called. */
void sw_buffer_setup(void);

#endif
