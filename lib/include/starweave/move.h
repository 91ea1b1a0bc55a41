/** @file
 * Copy, gather, scatter and fill. Each call submits one operation and returns without waiting. Items move
 * bit for bit, and sources and destinations must match in scalar and width. An array may be both input and
 * output: inputs act as if read first.
 *
 * An index list has width 1 and a 32- or 64-bit integer scalar. A list of pairs has width 2: an array's
 * number, then an index into it. An index outside its array's live length fails when the operation runs.
 */
#ifndef STARWEAVE_MOVE_H
#define STARWEAVE_MOVE_H

#include <starweave/array.h>
#include <starweave/queue.h>
#include <starweave/value.h>

SW_BEGIN_DECLS

/** `dst[i] = src[i]`. `dst` takes the length of `src`. */
SW_API sw_status sw_copy(sw_queue *queue, sw_array *dst, sw_array *src);

/** `dst[i] = src[indexes[i]]`. `dst` takes the length of `indexes`. */
SW_API sw_status sw_gather(sw_queue *queue, sw_array *dst, sw_array *src, sw_array *indexes);

/** `dst[indexes[i]] = src[i]`. `src` must be as long as `indexes`. Of repeated indexes the last wins. */
SW_API sw_status sw_scatter(sw_queue *queue, sw_array *dst, sw_array *src, sw_array *indexes);

/** Sets every live item of `dst` to `*item`, which is copied before the call returns. In every fill, an item
 * of the wrong type or size is refused as value.h says. */
SW_API sw_status sw_fill(sw_queue *queue, sw_array *dst, const void *item);

/** `dst[indexes[i]] = *item`. An empty list does nothing. */
SW_API sw_status sw_fill_indexed(sw_queue *queue, sw_array *dst, sw_array *indexes, const void *item);

/** `dst[i] = sources[pairs[i][0]][pairs[i][1]]`. `dst` takes the length of `pairs`. */
SW_API sw_status sw_gather_multi(sw_queue *queue, sw_array *dst, sw_array *const *sources, size_t count,
                                 sw_array *pairs);

/** `destinations[pairs[i][0]][pairs[i][1]] = src[i]`. A destination listed twice is refused. */
SW_API sw_status sw_scatter_multi(sw_queue *queue, sw_array *const *destinations, size_t count, sw_array *src,
                                  sw_array *pairs);

/** Sets every live item of every destination to `*item`. */
SW_API sw_status sw_fill_multi(sw_queue *queue, sw_array *const *destinations, size_t count,
                               const void *item);

/** `destinations[pairs[i][0]][pairs[i][1]] = *item`. */
SW_API sw_status sw_fill_indexed_multi(sw_queue *queue, sw_array *const *destinations, size_t count,
                                       sw_array *pairs, const void *item);

/* Ranges. These keep the destination's length and its other items, so that owned and ghost cells can share
 * a field. A range starts at item `first`, counted from 0, and must lie within the live length. */

/** `dst[first + i] = src[i]`. */
SW_API sw_status sw_copy_range(sw_queue *queue, sw_array *dst, size_t first, sw_array *src);

/** `dst[first + i] = src[indexes[i]]`. */
SW_API sw_status sw_gather_range(sw_queue *queue, sw_array *dst, size_t first, sw_array *src,
                                 sw_array *indexes);

/** `dst[indexes[i]] = src[first + i]`. */
SW_API sw_status sw_scatter_range(sw_queue *queue, sw_array *dst, sw_array *src, size_t first,
                                  sw_array *indexes);

/** Sets `count` items of `dst`, from `first` on, to `*item`. */
SW_API sw_status sw_fill_range(sw_queue *queue, sw_array *dst, size_t first, size_t count, const void *item);

/** Sets `count` items of `array`, from `first` on, to those at `items`, which are copied before the call
 * returns. Their type is checked as value.h says. With a `count` of 0, `items` may be NULL. */
SW_API sw_status sw_array_write(sw_queue *queue, sw_array *array, size_t first, size_t count,
                                const void *items);

/** Waits for the array's writers, and copies `count` items, from `first` on, to `items`. Only those move, and
 * the array stays where it is. It fails as a read acquire does, and with SW_ERROR_LENGTH for a range that
 * leaves the live length. `items` is checked as for sw_array_write(). This is no operation, so a graph does
 * not record it. */
SW_API sw_status sw_array_read(sw_array *array, size_t first, size_t count, void *items);

/** Adds the items of `src` after those of `dst`. If they do not fit, `dst` keeps its items, and
 * sw_array_needed_capacity() says how much room they need. */
SW_API sw_status sw_append(sw_queue *queue, sw_array *dst, sw_array *src);

/** Sets the live length, up to the capacity. Items that it adds are zeros. */
SW_API sw_status sw_set_length(sw_queue *queue, sw_array *array, size_t length);

/** @cond */
extern SW_API sw_status sw_fill_typed_(sw_queue *queue, sw_array *dst, const void *item,
                                       sw_pointee_ item_type);
extern SW_API sw_status sw_fill_indexed_typed_(sw_queue *queue, sw_array *dst, sw_array *indexes,
                                               const void *item, sw_pointee_ item_type);
extern SW_API sw_status sw_fill_range_typed_(sw_queue *queue, sw_array *dst, size_t first, size_t count,
                                             const void *item, sw_pointee_ item_type);
extern SW_API sw_status sw_fill_multi_typed_(sw_queue *queue, sw_array *const *destinations, size_t count,
                                             const void *item, sw_pointee_ item_type);
extern SW_API sw_status sw_fill_indexed_multi_typed_(sw_queue *queue, sw_array *const *destinations,
                                                     size_t count, sw_array *pairs, const void *item,
                                                     sw_pointee_ item_type);
extern SW_API sw_status sw_array_write_typed_(sw_queue *queue, sw_array *array, size_t first, size_t count,
                                              const void *items, sw_pointee_ items_type);
extern SW_API sw_status sw_array_read_typed_(sw_array *array, size_t first, size_t count, void *items,
                                             sw_pointee_ items_type);

#ifdef __cplusplus
extern "C++" {
SW_WRAPPER_ sw_status sw_array_write_(sw_queue *queue, sw_array *array, size_t first, size_t count,
                                      sw_pointer_ items)
{
    return sw_array_write_typed_(queue, array, first, count, items.address, items.pointee);
}
SW_WRAPPER_ sw_status sw_array_read_(sw_array *array, size_t first, size_t count, void *items)
{
    return sw_array_read_typed_(array, first, count, items, sw_pointer_(items).pointee);
}
template <class Type>
SW_WRAPPER_ sw_status sw_array_read_(sw_array *array, size_t first, size_t count, Type *items)
{
    return sw_array_read_typed_(array, first, count, items, sw_pointer_(items).pointee);
}
SW_WRAPPER_ sw_status sw_fill_(sw_queue *queue, sw_array *dst, sw_pointer_ item)
{
    return sw_fill_typed_(queue, dst, item.address, item.pointee);
}
SW_WRAPPER_ sw_status sw_fill_indexed_(sw_queue *queue, sw_array *dst, sw_array *indexes, sw_pointer_ item)
{
    return sw_fill_indexed_typed_(queue, dst, indexes, item.address, item.pointee);
}
SW_WRAPPER_ sw_status sw_fill_range_(sw_queue *queue, sw_array *dst, size_t first, size_t count,
                                     sw_pointer_ item)
{
    return sw_fill_range_typed_(queue, dst, first, count, item.address, item.pointee);
}
SW_WRAPPER_ sw_status sw_fill_multi_(sw_queue *queue, sw_array *const *destinations, size_t count,
                                     sw_pointer_ item)
{
    return sw_fill_multi_typed_(queue, destinations, count, item.address, item.pointee);
}
SW_WRAPPER_ sw_status sw_fill_indexed_multi_(sw_queue *queue, sw_array *const *destinations, size_t count,
                                             sw_array *pairs, sw_pointer_ item)
{
    return sw_fill_indexed_multi_typed_(queue, destinations, count, pairs, item.address, item.pointee);
}
}
#define sw_array_write(...) sw_array_write_(__VA_ARGS__)
#define sw_array_read(...) sw_array_read_(__VA_ARGS__)
#define sw_fill(...) sw_fill_(__VA_ARGS__)
#define sw_fill_indexed(...) sw_fill_indexed_(__VA_ARGS__)
#define sw_fill_range(...) sw_fill_range_(__VA_ARGS__)
#define sw_fill_multi(...) sw_fill_multi_(__VA_ARGS__)
#define sw_fill_indexed_multi(...) sw_fill_indexed_multi_(__VA_ARGS__)
#else
#define sw_array_write(queue, array, first, count, ...)                                                      \
    sw_array_write_typed_(queue, array, first, count, __VA_ARGS__, SW_POINTEE_(#__VA_ARGS__, __VA_ARGS__))
#define sw_array_read(array, first, count, ...)                                                              \
    sw_array_read_typed_(array, first, count, __VA_ARGS__, SW_POINTEE_(#__VA_ARGS__, __VA_ARGS__))
#define sw_fill(queue, dst, ...)                                                                             \
    sw_fill_typed_(queue, dst, __VA_ARGS__, SW_POINTEE_(#__VA_ARGS__, __VA_ARGS__))
#define sw_fill_indexed(queue, dst, indexes, ...)                                                            \
    sw_fill_indexed_typed_(queue, dst, indexes, __VA_ARGS__, SW_POINTEE_(#__VA_ARGS__, __VA_ARGS__))
#define sw_fill_range(queue, dst, first, count, ...)                                                         \
    sw_fill_range_typed_(queue, dst, first, count, __VA_ARGS__, SW_POINTEE_(#__VA_ARGS__, __VA_ARGS__))
#define sw_fill_multi(queue, ...) sw_fill_multi_typed_(queue, __VA_ARGS__, SW_POINTEE_("?", __VA_ARGS__))
#define sw_fill_indexed_multi(queue, ...)                                                                    \
    sw_fill_indexed_multi_typed_(queue, __VA_ARGS__, SW_POINTEE_("?", __VA_ARGS__))
#endif
/** @endcond */

SW_END_DECLS
#endif
