/** @file
 * For programs with StarPU code of their own, whose tasks then share one graph with Starweave's operations.
 * <starweave.h> does not include this header. Compile and link with StarPU's own flags too.
 *
 * A runner created after starpu_init() joins that StarPU, with its workers and scheduler as they are.
 */
#ifndef STARWEAVE_STARPU_H
#define STARWEAVE_STARPU_H

#include <starweave/array.h>

/* StarPU includes cuSPARSE, whose header warns hundreds of times of its own deprecations. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <starpu.h>
#pragma GCC diagnostic pop

SW_BEGIN_DECLS

/** Makes an array of a vector handle, which stays the caller's and must outlive the array. Operations on the
 * array and the caller's tasks on the handle take effect in submission order. The capacity and first length
 * are the vector's, whose elements must be `width` scalars each. Operations never change the vector's `nx`.
 * A vector with no home must have a write submitted before it is adopted. Refused for any other interface,
 * for a vector that is partitioned or has no sequential consistency, and for one that is adopted already. */
SW_API sw_status sw_starpu_adopt(sw_runner *runner, starpu_data_handle_t vector, sw_scalar scalar,
                                 size_t width, sw_array **array);

/** Gives an array's handle, for the caller's tasks. It stays the library's, and is valid until the array is
 * destroyed or grown. An array that has never been written is set to zeros. It does not wait.
 *
 * A codelet reads its buffer with STARPU_VECTOR_GET_PTR, _ELEMSIZE and _NX, which is the capacity. Only the
 * live items are kept; see sw_starpu_length(). Refused for a capacity of 2^32 items or more. */
SW_API sw_status sw_starpu_expose(sw_array *array, starpu_data_handle_t *handle);

/** The live length, for a codelet that has the array's handle among its buffers. It is 0 if the array holds
 * a failed result, or is NULL. Anywhere else use sw_array_length(). */
SW_API size_t sw_starpu_length(const sw_array *array);

SW_END_DECLS
#endif
