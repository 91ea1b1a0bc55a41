/** @file
 * Filters. A selector says which positions to keep, and a filter keeps them in their order. Each call submits
 * one operation and returns without waiting; later operations use the new lengths with no wait by the caller.
 *
 * A selector must be as long as the source. Its arrays may be any, the source and the destination included:
 * inputs act as if read first. A destination needs room only for the items that it gets. If they do not fit,
 * the operation fails when it runs, and sw_array_needed_capacity() says how many there were.
 */
#ifndef STARWEAVE_FILTER_H
#define STARWEAVE_FILTER_H

#include <starweave/array.h>
#include <starweave/kernel.h>
#include <starweave/queue.h>
#include <starweave/value.h>

SW_BEGIN_DECLS

/** Which positions to keep. It is a plain value: copy it, reuse it and drop it freely, while its arrays live.
 * Making one never fails. An invalid or zeroed one is refused by the operation that takes it. */
typedef struct sw_selector {
    uint64_t opaque[128];
} sw_selector;

/** A comparison, as in C: -0.0 equals 0.0, and only SW_NE holds for a NaN. */
typedef enum sw_comparison {
    SW_LT = 1,
    SW_LE,
    SW_GT,
    SW_GE,
    SW_EQ,
    SW_NE
} sw_comparison;

/** Keeps position `i` where `flags[i]` is not zero. `flags` has width 1 and any integer scalar. */
SW_API sw_selector sw_flagged(sw_array *flags);

/** Keeps position `i` where `keys[i] comparison *scalar`. `keys` has width 1. `*scalar` has the keys' scalar
 * type, as value.h says, and is copied before this call returns. */
SW_API sw_selector sw_where(sw_array *keys, sw_comparison comparison, const void *scalar);

/** Like sw_where(), for scalar number `component`, counted from 0, of keys of any width. */
SW_API sw_selector sw_where_component(sw_array *keys, size_t component, sw_comparison comparison,
                                      const void *scalar);

/** The most bytes that the values of one predicate may take together. */
#define SW_SELECTOR_VALUE_BYTES 512

/** Keeps those of the positions from 0 up to `count` for which an SW_PREDICATE() holds. Write the arguments
 * with SW_ARGS(); values are copied before this call returns. The predicate may read any item of its arrays,
 * whose lengths are not checked. An operation that takes the selector compiles it as sw_for() does. */
SW_API sw_selector sw_satisfying(const sw_kernel *predicate, size_t count, const sw_argument *arguments,
                                 size_t argument_count);

/** Like sw_satisfying(), over the live length that `array` has when the filter runs. */
SW_API sw_selector sw_satisfying_each(const sw_kernel *predicate, sw_array *array,
                                      const sw_argument *arguments, size_t argument_count);

/** Sets `dst` to the items of `src` that the selector keeps. `dst` may be `src`. */
SW_API sw_status sw_filter(sw_queue *queue, sw_array *dst, sw_array *src, sw_selector selector);

/** Sets `dst` to the kept positions, ascending and counted from its index base, ready for a gather or a
 * scatter. `dst` has width 1 and a 32- or 64-bit integer scalar, which must be able to hold every position
 * that the selector has room for; otherwise the call is refused. */
SW_API sw_status sw_filter_indexes(sw_queue *queue, sw_array *dst, sw_selector selector);

/** Sets `kept` to the items of `src` that the selector keeps, and `rest` to the others, both in their order.
 * Either of them may be `src`. */
SW_API sw_status sw_partition(sw_queue *queue, sw_array *kept, sw_array *rest, sw_array *src,
                              sw_selector selector);

/** Filters `sources[k]` into `destinations[k]` for every `k` below `count`, evaluating the selector once. The
 * pairs may differ from each other in type, and `destinations` may be `sources`. A destination listed twice
 * is refused. */
SW_API sw_status sw_filter_many(sw_queue *queue, sw_array *const *destinations, sw_array *const *sources,
                                size_t count, sw_selector selector);

/** Calls an SW_SETTER() for each kept position `i`, with `j` the number of kept positions before it, in any
 * order and at once. Each SW_OUT array takes the number kept as its length. If that does not fit, the setter
 * is not called for the `j` beyond the smallest capacity, and the operation fails. Fails as sw_for() does. */
SW_API sw_status sw_for_kept(sw_queue *queue, const sw_kernel *setter, sw_selector selector,
                             const sw_argument *arguments, size_t argument_count);

/** @cond */
extern SW_API sw_selector sw_where_typed_(sw_array *keys, sw_comparison comparison, const void *scalar,
                                          sw_pointee_ scalar_type);
extern SW_API sw_selector sw_where_component_typed_(sw_array *keys, size_t component,
                                                    sw_comparison comparison, const void *scalar,
                                                    sw_pointee_ scalar_type);

#ifdef __cplusplus
extern "C++" {
SW_WRAPPER_ sw_selector sw_where_(sw_array *keys, sw_comparison comparison, sw_pointer_ scalar)
{
    return sw_where_typed_(keys, comparison, scalar.address, scalar.pointee);
}
SW_WRAPPER_ sw_selector sw_where_component_(sw_array *keys, size_t component, sw_comparison comparison,
                                            sw_pointer_ scalar)
{
    return sw_where_component_typed_(keys, component, comparison, scalar.address, scalar.pointee);
}
}
#define sw_where(...) sw_where_(__VA_ARGS__)
#define sw_where_component(...) sw_where_component_(__VA_ARGS__)
#else
#define sw_where(keys, comparison, ...)                                                                      \
    sw_where_typed_(keys, comparison, __VA_ARGS__, SW_POINTEE_(#__VA_ARGS__, __VA_ARGS__))
#define sw_where_component(keys, component, comparison, ...)                                                 \
    sw_where_component_typed_(keys, component, comparison, __VA_ARGS__,                                      \
                              SW_POINTEE_(#__VA_ARGS__, __VA_ARGS__))
#endif
/** @endcond */

SW_END_DECLS
#endif
