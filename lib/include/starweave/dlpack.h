/** @file
 * Sharing arrays with NumPy, PyTorch, CuPy and the like as DLPack tensors, with no copy. <starweave.h> does
 * not include this header, and it needs none of DLPack's.
 */
#ifndef STARWEAVE_DLPACK_H
#define STARWEAVE_DLPACK_H

#include <starweave/array.h>

SW_BEGIN_DECLS

struct DLManagedTensorVersioned;
struct DLManagedTensor;

/** Wraps a tensor's memory as sw_array_wrap() does, and takes the tensor over: destroying the array calls its
 * deleter. If this fails, the tensor stays the caller's. An item is `width` elements, which must make up the
 * tensor's last axes. If two or three axes are left, they become the array's shape. Refused for a tensor that
 * is read-only or not contiguous in row-major order, and for elements that no sw_scalar holds. */
SW_API sw_status sw_dlpack_import(sw_runner *runner, struct DLManagedTensorVersioned *tensor, size_t width,
                                  sw_array **array);

/** Acquires an array at a place, which is a GPU or SW_HOST, and lends its live items as a tensor, whose
 * deleter is the release. Its axes are those of the array's shape, or else one, and then one for a width
 * above 1. On a GPU, later operations wait for the work that `stream` holds at that release; see
 * sw_cuda_acquire(). It waits and fails as an acquire does. With SW_READ the tensor is read-only. */
SW_API sw_status sw_dlpack_export(sw_array *array, sw_access access, int place, void *stream,
                                  struct DLManagedTensorVersioned **tensor);

/** sw_dlpack_import() for the tensors of DLPack before 1.0. */
SW_API sw_status sw_dlpack_import_unversioned(sw_runner *runner, struct DLManagedTensor *tensor, size_t width,
                                              sw_array **array);

/** sw_dlpack_export() for those. They cannot say that they are read-only. */
SW_API sw_status sw_dlpack_export_unversioned(sw_array *array, sw_access access, int place, void *stream,
                                              struct DLManagedTensor **tensor);

SW_END_DECLS
#endif
