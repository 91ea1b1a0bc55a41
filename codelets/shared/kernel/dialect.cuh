/* Lets NVRTC read a kernel as the host's compiler did. The kernel's macros have been expanded already, so
 * what the C library's expand to must be known here too. */
#ifndef SW_CODELETS_KERNEL_DIALECT_CUH
#define SW_CODELETS_KERNEL_DIALECT_CUH

#include "codelets/base/step.h"
#include "codelets/shared/kernel/atomic.cuh"
#include "codelets/shared/kernel/builtins.cuh"
#include "codelets/shared/kernel/library.cuh"

typedef long intptr_t;
typedef long ptrdiff_t;

// clang-format off
namespace sw_cplusplus::std
{
#define SW_USING(name) using ::name;
SW_UNARY_MATH(SW_USING) SW_BINARY_MATH(SW_USING) SW_OTHER_MATH(SW_USING)
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::ptrdiff_t, ::size_t;
template <class Type> constexpr const Type &min(const Type &a, const Type &b) { return b < a ? b : a; }
template <class Type> constexpr const Type &max(const Type &a, const Type &b) { return a < b ? b : a; }
}
// clang-format on

#endif
