/* What the GPU's ways of combining share. */
#ifndef SW_SCATTER_COMBINE_KERNELS_CUH
#define SW_SCATTER_COMBINE_KERNELS_CUH

#include "codelets/combine/combiner.cuh"
#include "codelets/fields/fields.cuh"
#include "codelets/scatter_combine/scatter_combine.h"

namespace sw_fields
{

/* Scalar number `at` of some packed items. */
template <class Op> __device__ typename Op::Held load_packed(const Op &op, const char *packed, uint64_t at)
{
    typename Op::Scalar scalar;
    if (uintptr_t(packed) % sizeof scalar == 0)
        scalar = reinterpret_cast<const typename Op::Scalar *>(packed)[at];
    else
        memcpy(&scalar, packed + at * sizeof scalar, sizeof scalar);
    return op.load(scalar);
}

void combine_atomically(const sw_step *step, sw_launch *launch);

} // namespace sw_fields

#endif
