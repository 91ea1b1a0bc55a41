/** @file
 * Stable sorting. Each call submits one operation and returns without waiting. Keys have width 1 and any
 * scalar, and move bit for bit. Destinations take the length of the keys, and may be the sources themselves.
 *
 * Sorting, minimum and maximum share one total order. Integers follow their values. Floating point runs
 *
 *     -infinity < negative numbers < -0.0 < +0.0 < positive numbers < +infinity < NaNs
 *
 * and among NaNs, those with a clear sign bit come first, by rising payload, then the rest by falling
 * payload. So keys are equal only if their bits are.
 */
#ifndef STARWEAVE_SORT_H
#define STARWEAVE_SORT_H

#include <starweave/array.h>
#include <starweave/queue.h>

SW_BEGIN_DECLS

/** The direction of a sort. Either way, equal keys keep their order. */
typedef enum sw_sort_order {
    SW_ASCENDING = 0,
    SW_DESCENDING
} sw_sort_order;

/** Sorts `keys` into `dst`. */
SW_API sw_status sw_sort(sw_queue *queue, sw_array *dst, sw_array *keys, sw_sort_order order);

/** Sorts `keys` into `dst_keys`, and moves each of `values`, which may have any item size, along with its key
 * into `dst_values`. `values` must be as long as `keys`. */
SW_API sw_status sw_sort_by_key(sw_queue *queue, sw_array *dst_keys, sw_array *dst_values, sw_array *keys,
                                sw_array *values, sw_sort_order order);

/** Gives the positions of `keys` in sorted order, ready for sw_gather(). `dst` is an index list. One whose
 * scalar cannot hold every position up to the capacity of both arrays is refused. */
SW_API sw_status sw_sort_indexes(sw_queue *queue, sw_array *dst, sw_array *keys, sw_sort_order order);

SW_END_DECLS
#endif
