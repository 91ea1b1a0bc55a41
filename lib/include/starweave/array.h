/** @file
 * Arrays. An item is `width` scalars. An array has a capacity and a live length, both in items and at first
 * equal. Operations set their destination's live length, and later ones use it with no wait by the caller.
 *
 * Wrapped memory follows the rule of a nonblocking MPI buffer. It is the library's from a submission that
 * uses it until a wait that covers that work. Then it holds the result, and what you write there counts.
 */
#ifndef STARWEAVE_ARRAY_H
#define STARWEAVE_ARRAY_H

#include <starweave/runner.h>

SW_BEGIN_DECLS

/** What an array holds. */
typedef struct sw_array_info {
    sw_scalar scalar;
    int index_base;   /**< See sw_array_set_index_base(). */
    size_t width;     /**< Scalars per item. */
    size_t item_size; /**< Bytes per item. */
    uint64_t reserved[8];
} sw_array_info;

/** Bytes in a scalar, or 0 for an unknown one. */
SW_API size_t sw_scalar_size(sw_scalar scalar);

/** A scalar's short name, such as "f64". */
SW_API const char *sw_scalar_name(sw_scalar scalar);

/** Makes an array of the caller's memory, which must be aligned to its scalar and outlive the array. Memory
 * that overlaps another live array's is refused. */
SW_API sw_status sw_array_wrap(sw_runner *runner, void *data, sw_scalar scalar, size_t width, size_t length,
                               sw_array **array);

/** Makes an array whose memory the library allocates, on each device that uses it. Reading it before any
 * write is an error. A first write that is partial, such as a scatter, starts from zeros. */
SW_API sw_status sw_array_create(sw_runner *runner, sw_scalar scalar, size_t width, size_t length,
                                 sw_array **array);

/** Destroys an array; operations already submitted still run. For wrapped memory it waits for them, leaves
 * the result there, and returns the error of a failed result if no call has reported it yet. Refused while
 * the array is acquired. NULL is allowed. */
SW_API sw_status sw_array_destroy(sw_array *array);

/** With true, promises that you touch this wrapped memory only through acquires, or after the destroy. Its
 * items then stay on whichever device has them, where a wait would bring them home and the next operation
 * send them again. With false, the next wait brings them home; after views, this call first waits for what
 * was written to those. It changes nothing for a created array. */
SW_API sw_status sw_array_set_resident(sw_array *array, bool resident);

/** Describes an array. */
SW_API sw_status sw_array_get_info(const sw_array *array, sw_array_info *info);

/** Gives the live length. It waits for this array's writers only, and moves no items. If one of them
 * failed, it returns that error. */
SW_API sw_status sw_array_length(sw_array *array, size_t *length);

/** Gives the capacity, without waiting. */
SW_API sw_status sw_array_capacity(const sw_array *array, size_t *capacity);

/** Grows a created array to at least `capacity` items, keeping its contents, length and error mark. It does
 * not wait. Refused for wrapped memory that is too small, and while the array is acquired. */
SW_API sw_status sw_array_reserve(sw_array *array, size_t capacity);

/** Waits for the array's writers, and gives the capacity that would have held the result that did not fit.
 * Without such a failure it gives the live length. */
SW_API sw_status sw_array_needed_capacity(sw_array *array, size_t *capacity);

/** Waits for earlier conflicting work and lends the items to the host; for wrapped host memory `*data` is
 * the wrapped pointer. Later conflicting work waits for the release. Read acquires nest. A write may fill
 * the whole capacity. SW_WRITE clears an error mark; the other modes return that error and acquire nothing.
 * `length` may be NULL. */
SW_API sw_status sw_array_acquire(sw_array *array, sw_access access, void **data, size_t *length);

/** Like sw_array_acquire(), but returns SW_ERROR_BUSY while conflicting work is pending. */
SW_API sw_status sw_array_try_acquire(sw_array *array, sw_access access, void **data, size_t *length);

/** Ends an acquire, and keeps the length. */
SW_API sw_status sw_array_release(sw_array *array);

/** Ends a write acquire, and sets the live length to the `length` items that the caller has filled. */
SW_API sw_status sw_array_release_length(sw_array *array, size_t length);

/** Waits for the array's writers and clears its error mark. If the failed work should have replaced the
 * array, or added to it, those items become zeros. Others are kept, with whatever the work wrote before it
 * failed. */
SW_API sw_status sw_array_clear_error(sw_array *array);

/** Says whether this array's indexes count from 0, the default, or from 1, as in Fortran. It applies to
 * operations submitted afterwards that read or produce indexes, and to both parts of a pair. */
SW_API sw_status sw_array_set_index_base(sw_array *array, int base);

SW_END_DECLS
#endif
