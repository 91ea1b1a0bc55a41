/* An array's StarPU handle. One takes over 20 KB, so an array gets it at its first use, and a small array
 * that has not been used for long gives it up. All of these need the order lock. */
#ifndef SW_RUNTIME_HANDLE_H
#define SW_RUNTIME_HANDLE_H

#include "lib/runtime/objects.h"

/* The most bytes in a small array. */
enum {
    SW_SMALL_ARRAY = 16 << 10
};

static inline enum starpu_data_access_mode sw_starpu_mode(uint8_t access)
{
    return (access & SW_VIEW_READ ? STARPU_R : 0) | (access & SW_VIEW_WRITE ? STARPU_W : 0);
}

/* The handle, for work that is about to be submitted, which takes wrapped memory from the caller. It stays
 * in `array->handle` while a request on the array is pending. */
starpu_data_handle_t sw_handle_use(sw_array *array);

/* The handle, or NULL, which the array now keeps however long it is idle. */
starpu_data_handle_t sw_handle_keep(sw_array *array);

/* Registers a handle of `capacity` items for a created array to grow into. */
starpu_data_handle_t sw_handle_new(sw_array *array, uint64_t capacity);

/* Gives up the array's handle, if it has one, once pending work has ended. Nothing is brought home. */
void sw_handle_drop(sw_array *array);

/* Takes the handles of idle small arrays, if there are too many. It needs no lock to find that there are not.
 */
void sw_handles_trim(void);

/* Pending tasks keep their arrays' handles, so a thread that makes many gives the workers a moment to catch
 * up. It holds no lock. */
void sw_handles_throttle(void);

/* Whether the memory that an array wraps or owns has its items. */
bool sw_handle_is_home(const sw_array *array);

/* The bytes that a request for scratch memory really takes. It needs no lock. */
size_t sw_scratch_size(size_t bytes);

/* A shared handle of at least `bytes`, for STARPU_SCRATCH. */
starpu_data_handle_t sw_scratch_handle(size_t bytes);

/* Once no task is left, with no lock. */
void sw_scratch_teardown(void);

#endif
