/** @file
 * Reductions, scans, combining scatter and iota. Each call submits one operation and returns without waiting.
 * Wide items are combined component by component. Sources and destinations must match in scalar and width,
 * except where a count or a location is asked for, and may be the same array.
 *
 * Integer sums wrap. Floating-point sums are rounded in an order that depends on positions only, so they give
 * the same bits on every device, thread count and vector level. A sum that is not a number is the positive
 * quiet NaN with no payload. Minimum and maximum follow the total order that sort.h states: a minimum passes
 * over NaNs unless there is nothing else, and a maximum is a NaN if any item is.
 */
#ifndef STARWEAVE_REDUCE_H
#define STARWEAVE_REDUCE_H

#include <starweave/array.h>
#include <starweave/queue.h>
#include <starweave/reduce_types.h>
#include <starweave/value.h>

SW_BEGIN_DECLS

/** Combines all of `src` into `dst[0]`. `dst` takes length 1, even if `src` is empty. A sum adds neighbours
 * in pairs, then neighbouring results in pairs, and so on; one left over at the end moves up unchanged. */
SW_API sw_status sw_reduce(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction);

/** `dst[b]` is what sw_reduce() gives for the `block` items from `src[b * block]` on. The last block may be
 * shorter, and `dst` takes the number of blocks as its length. A `block` of 0 is refused. */
SW_API sw_status sw_reduce_blocks(sw_queue *queue, sw_array *dst, sw_array *src, size_t block,
                                  sw_reduction reduction);

/** `dst[i]` combines the items before `src[i]`, so `dst[0]` is what no items give. `dst` takes the length of
 * `src`. A sum cuts those `i` items into runs whose lengths are the powers of two in `i`, longest first, sums
 * each as sw_reduce() does, and adds the results from left to right. */
SW_API sw_status sw_scan_exclusive(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction);

/** `dst[i]` combines the exclusive scan's item `i` with `src[i]`, and `dst[0]` is `src[0]`. */
SW_API sw_status sw_scan_inclusive(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction);

/** Combines each `src[i]` into `dst[indexes[i]]`. SW_SUM rounds as a plain loop over ascending `i` does.
 * Lengths and indexes are checked as by sw_scatter(). */
SW_API sw_status sw_scatter_combine(sw_queue *queue, sw_array *dst, sw_array *src, sw_array *indexes,
                                    sw_reduction reduction);

/** `dst[i] = *first + i * *step` for every live item, in the array's own type: integers wrap, and for
 * floating point `i`, the product and the sum are each rounded. `first` and `step` are items, as for
 * sw_fill(). NULL stands for the array's index base as `first`, and for 1 as `step`, so that
 * `sw_iota(queue, list, NULL, NULL)` lists every position. */
SW_API sw_status sw_iota(sw_queue *queue, sw_array *dst, const void *first, const void *step);

/** @cond */
extern SW_API sw_status sw_iota_typed_(sw_queue *queue, sw_array *dst, const void *first, const void *step,
                                       sw_pointee_ first_type, sw_pointee_ step_type);

#ifdef __cplusplus
extern "C++" {
SW_WRAPPER_ sw_status sw_iota_(sw_queue *queue, sw_array *dst, sw_pointer_ first, sw_pointer_ step)
{
    return sw_iota_typed_(queue, dst, first.address, step.address, first.pointee, step.pointee);
}
}
#define sw_iota(...) sw_iota_(__VA_ARGS__)
#else
#define sw_iota(queue, dst, ...)                                                                             \
    sw_iota_typed_(queue, dst, __VA_ARGS__, SW_POINTEE_("?", __builtin_choose_expr(1, __VA_ARGS__)),         \
                   SW_POINTEE_("?", __builtin_choose_expr(0, __VA_ARGS__)))
#endif
/** @endcond */

SW_END_DECLS
#endif
