/** @file
 * For programs with CUDA code of their own. <starweave.h> does not include this header. It needs no CUDA
 * header itself: `struct CUstream_st *` is `cudaStream_t`.
 */
#ifndef STARWEAVE_CUDA_H
#define STARWEAVE_CUDA_H

#include <starweave/array.h>

SW_BEGIN_DECLS

struct CUstream_st;

/** sw_array_acquire() on a GPU: waits for earlier conflicting work, brings the items to `device`, and lends
 * their address there, for work on `stream`. NULL is that GPU's legacy default stream.
 *
 * End it with sw_array_release() or sw_array_release_length(). They do not wait: later operations on the
 * array start once the work that `stream` holds at the release has ended. The stream must live until the
 * release. Fails as sw_array_acquire() does, and on a GPU that the runner does not drive. */
SW_API sw_status sw_cuda_acquire(sw_array *array, sw_access access, int device, struct CUstream_st *stream,
                                 void **data, size_t *length);

SW_END_DECLS
#endif
