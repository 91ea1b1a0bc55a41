/* What the GPU's ways of combining share. */
#ifndef SW_SCATTER_COMBINE_KERNELS_CUH
#define SW_SCATTER_COMBINE_KERNELS_CUH

#include "codelets/scatter_combine/scatter_combine.h"
#include "codelets/shared/combine/combiner.cuh"
#include "codelets/shared/fields/fields.cuh"

namespace sw_fields
{

/* Scalar number `at` of some packed items. */
template <class Op> __device__ typename Op::Held load_packed(const Op &op, const char *packed, uint64_t at)
{
    using Scalar = typename Op::Scalar;
    if (uintptr_t(packed) % sizeof(Scalar) == 0)
        return op.load(reinterpret_cast<const Scalar *>(packed)[at]);
    uint64_t bits = 0;
    // Unrolled, this rare case would take the registers of the usual one.
#pragma unroll 1
    for (unsigned byte = sizeof(Scalar); byte-- > 0;)
        bits = bits << 8 | static_cast<uint8_t>(packed[at * sizeof(Scalar) + byte]);
    return op.load(sw_combine::from_bits<Scalar>(bits));
}

void combine_atomically(const sw_step *step, sw_launch *launch);

} // namespace sw_fields

#endif
