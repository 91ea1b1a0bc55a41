/* A CPU thread's way from its two buffers to a destination. A large result leaves one buffer bit by bit while
 * the thread fills the other, because a core moves the most when it reads and writes memory at once. */
#ifndef SW_CODELETS_FILTER_OUTLET_H
#define SW_CODELETS_FILTER_OUTLET_H

#include "codelets/base/cache_line.h"
#include "codelets/base/streaming_store.h"

#include <string.h>

typedef struct sw_outlet {
    bool streams;
    char *filling;
    char *draining;
    /* The draining buffer's `bytes` go to `dst`. Those from `head` up to `sent` have gone, in whole lines. */
    char *dst;
    size_t bytes;
    size_t head;
    size_t sent;
} sw_outlet;

/* Sends about `bytes` more. */
static inline void sw_outlet_drain(sw_outlet *outlet, size_t bytes)
{
    const size_t now = sw_min(bytes + SW_LINE - 1, outlet->bytes - outlet->sent) & -(size_t)SW_LINE;
    if (now > 0)
        sw_stream_copy(outlet->dst + outlet->sent, outlet->draining + outlet->sent, now);
    outlet->sent += now;
}

static inline void sw_outlet_flush(sw_outlet *outlet)
{
    if (outlet->bytes == 0)
        return;
    sw_stream_copy(outlet->dst + outlet->sent, outlet->draining + outlet->sent, outlet->bytes - outlet->sent);
    memcpy(outlet->dst, outlet->draining, outlet->head);
    outlet->bytes = outlet->sent = 0;
}

/* Starts the filled buffer on its way. `bytes` is not 0. */
static inline void sw_outlet_send(sw_outlet *outlet, char *dst, size_t bytes)
{
    if (!outlet->streams) {
        memcpy(dst, outlet->filling, bytes);
        return;
    }
    sw_outlet_flush(outlet);
    // The partial lines at both ends take ordinary stores, which would hold up all later ones on a miss.
    __builtin_prefetch(dst, 1);
    __builtin_prefetch(dst + bytes - 1, 1);
    const size_t head = sw_min(bytes, -(uintptr_t)dst % SW_LINE);
    *outlet = (sw_outlet){true, outlet->draining, outlet->filling, dst, bytes, head, head};
}

static inline void sw_outlet_close(sw_outlet *outlet)
{
    sw_outlet_flush(outlet);
    if (outlet->streams)
        sw_stream_fence();
}

#endif
