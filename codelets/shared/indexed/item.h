/* Moving one item on a CPU in a few instructions, whatever its size. */
#ifndef SW_CODELETS_INDEXED_ITEM_H
#define SW_CODELETS_INDEXED_ITEM_H

#include "codelets/base/cache_line.h"
#include "codelets/base/streaming_store.h"

#include <string.h>

#define SW_ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    /* The most lines of an item that a prefetch asks for. The processor follows a longer one by itself. */
    SW_PREFETCH_LINES = 6
};

/* How an item is moved. An exact way has one size, and a paired way covers its sizes with two moves that
 * may overlap. X(name, bytes per move) */
#define SW_EACH_ITEM_WAY(X)                                                                                  \
    X(EXACT_1, 1)                                                                                            \
    X(EXACT_2, 2)                                                                                            \
    X(EXACT_4, 4)                                                                                            \
    X(EXACT_8, 8)                                                                                            \
    X(EXACT_16, 16)                                                                                          \
    X(PAIRED_4, 4)                                                                                           \
    X(PAIRED_8, 8)                                                                                           \
    X(PAIRED_16, 16)                                                                                         \
    X(LOOPED, 32)                                                                                            \
    X(CALLED, 0)                                                                                             \
    X(STREAMED, 0)

typedef enum sw_item_way {
#define SW_NAME_WAY(name, piece) SW_WAY_##name,
    SW_EACH_ITEM_WAY(SW_NAME_WAY)
#undef SW_NAME_WAY
} sw_item_way;

SW_ALWAYS_INLINE size_t sw_way_piece(sw_item_way way)
{
#define SW_WAY_PIECE(name, piece) piece,
    static const unsigned char pieces[] = {SW_EACH_ITEM_WAY(SW_WAY_PIECE)};
#undef SW_WAY_PIECE
    return pieces[way];
}

static inline sw_item_way sw_way_for(size_t size)
{
    const size_t longest_looped = 256;
    if (size <= sw_way_piece(SW_WAY_EXACT_16) && (size & (size - 1)) == 0)
        return (sw_item_way)(SW_WAY_EXACT_1 + __builtin_ctzl(size));
    for (sw_item_way way = SW_WAY_PAIRED_4; way <= SW_WAY_PAIRED_16; way++)
        if (size > sw_way_piece(way) && size <= 2 * sw_way_piece(way))
            return way;
    return size > sw_way_piece(SW_WAY_LOOPED) && size <= longest_looped ? SW_WAY_LOOPED : SW_WAY_CALLED;
}

/* `size` itself, but as a constant where the way has only one. */
SW_ALWAYS_INLINE size_t sw_way_size(sw_item_way way, size_t size)
{
    return way <= SW_WAY_EXACT_16 ? sw_way_piece(way) : size;
}

SW_ALWAYS_INLINE void sw_item_move(sw_item_way way, size_t size, char *dst, const char *src)
{
    const size_t piece = sw_way_piece(way);
    if (way == SW_WAY_STREAMED) {
        sw_stream_copy(dst, src, size);
    } else if (way == SW_WAY_CALLED) {
        memcpy(dst, src, size);
    } else {
        memcpy(dst, src, piece);
        for (size_t at = piece; way == SW_WAY_LOOPED && at + piece < size; at += piece)
            memcpy(dst + at, src + at, piece);
        if (way > SW_WAY_EXACT_16)
            memcpy(dst + size - piece, src + size - piece, piece);
    }
}

SW_ALWAYS_INLINE void sw_line_prefetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

/* The address need not be valid. */
SW_ALWAYS_INLINE void sw_item_prefetch(sw_item_way way, size_t size, uintptr_t item)
{
    if (way == SW_WAY_STREAMED) {
        // Only the lines that it shares with its neighbours are read.
        if (item % SW_LINE)
            sw_line_prefetch(item);
        if ((item + size) % SW_LINE)
            sw_line_prefetch(item + size);
        return;
    }
    const size_t reach = sw_min(size, (size_t)SW_PREFETCH_LINES * SW_LINE);
    sw_line_prefetch(item);
    for (size_t at = SW_LINE; way >= SW_WAY_LOOPED && at < reach; at += SW_LINE)
        sw_line_prefetch(item + at);
    if (way > SW_WAY_EXACT_16)
        sw_line_prefetch(item + reach - 1);
}

#endif
